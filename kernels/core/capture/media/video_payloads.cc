#include "kernels/core/capture/media/video_payloads.h"

#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr std::string_view kStartCode("\0\0\0\1", 4);

// H.264's types of unit, and those of RFC 6184.
enum Unit : uint8_t {
  kSlice = 1,
  kIdrSlice = 5,
  kSei = 6,
  kSequenceSet = 7,
  kPictureSet = 8,
  kLastUnit = 23,
  kAggregate = 24,
  kFragment = 28,
};

unsigned ByteAt(std::string_view bytes, size_t at) {
  return at < bytes.size() ? static_cast<uint8_t>(bytes[at]) : 0;
}

unsigned TypeOf(std::string_view unit) { return ByteAt(unit, 0) & 0x1fU; }

// The exponential Golomb code of up to 16 bits that starts at a byte.
unsigned CodeAt(std::string_view bytes, size_t at) {
  const unsigned bits = ByteAt(bytes, at) << 8U | ByteAt(bytes, at + 1);
  unsigned zeros = 0;
  while (zeros < 7 && (bits & 0x8000U >> zeros) == 0) ++zeros;
  return bits >> (15 - 2 * zeros);
}

// Some encoders mark where decoding can start by this message, and send no IDR frame (H.264,
// D.2.8).
bool HasRecoveryPoint(std::string_view sei) {
  constexpr unsigned kRecoveryPoint = 6;
  const auto number = [&](size_t* at) {
    size_t sum = 0;
    while (ByteAt(sei, *at) == 0xff) sum += ByteAt(sei, (*at)++);
    return sum + ByteAt(sei, (*at)++);
  };
  for (size_t at = 1; at + 2 < sei.size();) {
    if (number(&at) == kRecoveryPoint) return true;
    const size_t size = number(&at);
    at += size;
  }
  return false;
}

}  // namespace

bool FrameBuilder::Add(const PayloadFormat& format, std::string_view payload) {
  if (format.codec == Codec::kH264 && format.parameters != announced_) {
    announced_ = format.parameters;
    for (std::string_view sets = format.Parameter("sprop-parameter-sets"); !sets.empty();) {
      Remember(FromBase64(TakeUntil(',', &sets)));
    }
  }
  const bool fits = data_.size() + fragment_.size() + payload.size() <= kMaxFrameBytes &&
                    (format.codec == Codec::kH264 ? AddH264(payload) : AddVp8(payload));
  if (!fits) Lose();
  return fits;
}

void FrameBuilder::Lose() {
  flags_.has_loss = 1;
  fragment_.clear();
}

bool FrameBuilder::AddVp8(std::string_view payload) {
  Cursor rest(payload);
  const unsigned first = rest.Read<uint8_t>();
  if ((first & 0x80U) != 0) {
    const unsigned present = rest.Read<uint8_t>();
    // A picture id of one or two bytes, a layer's index, and the layer or key index.
    if ((present & 0x80U) != 0 && (rest.Read<uint8_t>() & 0x80U) != 0) rest.Take(1);
    if ((present & 0x40U) != 0) rest.Take(1);
    if ((present & 0x30U) != 0) rest.Take(1);
  }
  if (!rest.ok() || (first & 0x40U) != 0) return false;
  const std::string_view part = rest.Take(rest.remaining());
  // The start of partition 0.
  if ((first & 0x17U) == 0x10 && flags_.has_picture == 0) {
    const bool is_key = (ByteAt(part, 0) & 1U) == 0;
    if (part.size() < 3 || (is_key && part.substr(3, 3) != "\x9d\x01\x2a")) return false;
    flags_ = {1, 1, 0, is_key ? uint8_t{1} : uint8_t{0}, 1, 1};
  }
  // What follows a gap cannot be placed.
  if (flags_.has_start != 0 && flags_.has_loss == 0) data_ += part;
  return true;
}

bool FrameBuilder::AddH264(std::string_view payload) {
  const unsigned type = TypeOf(payload);
  const unsigned second = ByteAt(payload, 1);
  const bool continues = type == kFragment && (second & 0x80U) == 0;
  if (!fragment_.empty() && !continues) Lose();
  if (type == kAggregate) {
    Cursor units(payload.substr(1), /*big_endian=*/true);
    while (units.remaining() > 0) {
      if (!AddUnit(units.Take(units.Read<uint16_t>()))) return false;
    }
    return true;
  }
  if (type != kFragment) return AddUnit(payload);
  if (payload.size() < 2) return false;
  if (!continues) {
    fragment_ = static_cast<char>((ByteAt(payload, 0) & 0xe0U) | (second & 0x1fU));
  } else if (fragment_.empty()) {
    Lose();
    return true;
  }
  fragment_ += payload.substr(2);
  return (second & 0x40U) == 0 || AddUnit(std::exchange(fragment_, {}));
}

bool FrameBuilder::AddUnit(std::string_view unit) {
  const unsigned type = TypeOf(unit);
  if (ByteAt(unit, 0) >= 0x80 || type == 0 || type > kLastUnit) return false;
  if (type >= kSlice && type <= kIdrSlice) {
    // The first slice of a picture starts at macroblock 0.
    if (flags_.has_picture == 0) flags_.has_start = CodeAt(unit, 1) == 1 ? 1 : 0;
    flags_.has_picture = 1;
  }
  if (type == kIdrSlice || (type == kSei && HasRecoveryPoint(unit))) flags_.is_key = 1;
  if (type == kSequenceSet) flags_.has_sequence_set = 1;
  if (type == kPictureSet) flags_.has_picture_set = 1;
  Remember(unit);
  data_.append(kStartCode).append(unit);
  return true;
}

void FrameBuilder::Remember(std::string_view unit) {
  constexpr size_t kMaxSetBytes = 1024;
  const unsigned type = TypeOf(unit);
  if ((type != kSequenceSet && type != kPictureSet) || unit.size() > kMaxSetBytes) return;
  parameter_sets_[type << 16U | CodeAt(unit, type == kSequenceSet ? 4 : 1)] = unit;
}

std::optional<CodedPicture> FrameBuilder::Finish() {
  if (!fragment_.empty()) Lose();
  const Flags flags = std::exchange(flags_, {});
  CodedPicture picture{std::exchange(data_, {}), flags.is_key,
                       flags.has_start != 0 && flags.has_loss == 0 ? uint8_t{1} : uint8_t{0}};
  if (flags.has_picture == 0) {
    // Parameter sets and messages may have a timestamp of their own.
    if (flags.has_loss != 0) return std::nullopt;
    data_ = std::move(picture.data);
    flags_ = flags;
    return std::nullopt;
  }
  if (flags.is_key != 0 && (flags.has_sequence_set == 0 || flags.has_picture_set == 0)) {
    std::string sets;
    for (const auto& set : parameter_sets_) sets.append(kStartCode).append(set.second);
    picture.data.insert(0, sets);
    if (parameter_sets_.size() < 2) picture.is_whole = 0;
  }
  return picture;
}

}  // namespace tfext::capture
