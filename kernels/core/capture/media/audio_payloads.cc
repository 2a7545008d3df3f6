#include "kernels/core/capture/media/audio_payloads.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::capture {
namespace {

// ITU-T G.711: a sign, a segment of three bits and a step of four, scaled to 16 bits.
constexpr int16_t FromMuLaw(unsigned code) {
  code = ~code;
  const auto size = static_cast<int>(((code & 15U) * 2 + 33) << (code >> 4U & 7U)) - 33;
  return static_cast<int16_t>((code & 0x80U) != 0 ? -4 * size : 4 * size);
}

constexpr int16_t FromALaw(unsigned code) {
  code ^= 0x55U;
  const unsigned segment = code >> 4U & 7U;
  const unsigned step = (code & 15U) * 2 + 1;
  const auto size = static_cast<int>(segment == 0 ? step : (step + 32) << (segment - 1));
  return static_cast<int16_t>((code & 0x80U) != 0 ? 8 * size : -8 * size);
}

constexpr std::array<int16_t, 256> TableOf(int16_t (*expand)(unsigned)) {
  std::array<int16_t, 256> table{};
  for (unsigned code = 0; code < table.size(); ++code) table[code] = expand(code);
  return table;
}

constexpr auto kMuLaw = TableOf(FromMuLaw);
constexpr auto kALaw = TableOf(FromALaw);

Samples Expand(const PayloadFormat& format, std::string_view payload) {
  const auto& table = format.codec == Codec::kMuLaw ? kMuLaw : kALaw;
  const bool is_linear = format.codec == Codec::kLinear16;
  const auto channels = static_cast<int>(format.channels);
  Samples samples(TicksIn(format, payload.size()));
  if (!is_linear && channels == 1) {
    int16_t* const out = samples.data();
#pragma GCC unroll 8
    for (size_t i = 0; i < payload.size(); ++i) out[i] = table[static_cast<uint8_t>(payload[i])];
    return samples;
  }
  size_t index = 0;
  for (int16_t& sample : samples) {
    int sum = 0;
    for (int channel = 0; channel < channels; ++channel, ++index) {
      sum += is_linear
                 ? static_cast<int16_t>(Load<uint16_t>(&payload[2 * index], /*big_endian=*/true))
                 : table[static_cast<uint8_t>(payload[index])];
    }
    sample = static_cast<int16_t>(channels == 1 ? sum : sum / channels);
  }
  return samples;
}

struct FrameSize {
  uint32_t bytes = 0;
  uint32_t samples = 0;
};

// Zero unless the codec has frames of one size. iLBC's mode shows in the payload's size, which is
// surer than an SDP, since often only one side announces it.
FrameSize FrameSizeOf(Codec codec, size_t payload_bytes) {
  if (codec == Codec::kG729) return {10, 80};
  if (codec == Codec::kGsm) return {33, 160};
  if (codec == Codec::kIlbc)
    return payload_bytes % 50 == 0 ? FrameSize{50, 240} : FrameSize{38, 160};
  return {};
}

std::vector<CodedFrame> EqualFrames(Codec codec, std::string_view payload) {
  const FrameSize size = FrameSizeOf(codec, payload.size());
  std::vector<CodedFrame> frames;
  for (; payload.size() >= size.bytes; payload.remove_prefix(size.bytes)) {
    // Each GSM frame starts with a signature.
    if (codec == Codec::kGsm && static_cast<uint8_t>(payload[0]) >> 4U != 0xd) return {};
    frames.push_back({codec, size.samples, std::string(payload.substr(0, size.bytes))});
  }
  // G.729's Annex B may end a packet with two bytes that describe a silence.
  if (codec == Codec::kG729 && payload.size() == 2) {
    frames.push_back({codec, size.samples, {}});
  } else if (!payload.empty()) {
    return {};
  }
  return frames;
}

// RFC 6716, 3.1: the first byte gives a frame's duration, and how the frames are counted.
std::vector<CodedFrame> OpusPacket(std::string_view payload) {
  constexpr uint32_t kMaxSamples = 5760;
  constexpr uint32_t kSilk[] = {480, 960, 1920, 2880};
  Cursor bytes(payload);
  const unsigned toc = bytes.Read<uint8_t>();
  const unsigned mode = toc >> 3U;
  uint32_t samples = 120U << (mode & 3U);
  if (mode < 16) samples = kSilk[mode & (mode < 12 ? 3U : 1U)];
  if ((toc & 3U) != 0) samples *= (toc & 3U) == 3 ? bytes.Read<uint8_t>() & 0x3fU : 2;
  if (samples == 0 || samples > kMaxSamples) return {};
  return {{Codec::kOpus, samples, std::string(payload)}};
}

// Reads up to eight bits at a time, the highest first. Past the end it yields zeros.
class Bits {
 public:
  explicit Bits(std::string_view bytes) : bytes_(bytes) {}

  unsigned Read(unsigned count) {
    const unsigned window = ByteAt(at_ / 8) << 8U | ByteAt(at_ / 8 + 1);
    const unsigned value = window >> (16 - at_ % 8 - count) & ((1U << count) - 1);
    at_ += count;
    return value;
  }
  void Align() { at_ = (at_ + 7) / 8 * 8; }
  size_t bytes_read() const { return (at_ + 7) / 8; }

 private:
  unsigned ByteAt(size_t at) const {
    return at < bytes_.size() ? static_cast<uint8_t>(bytes_[at]) : 0;
  }

  std::string_view bytes_;
  size_t at_ = 0;
};

// RFC 4867, 4.3 and 4.4. The frames come out in the storage format of its section 5.3.
std::vector<CodedFrame> AmrFrames(Codec codec, std::string_view payload, bool aligned) {
  // By frame type: the modes of speech, the silence descriptors, and at the end no data.
  constexpr int kNarrow[16] = {95, 103, 118, 134, 148, 159, 204, 244,
                               39, 43,  38,  37,  -1,  -1,  -1,  0};
  constexpr int kWide[16] = {132, 177, 253, 285, 317, 365, 397, 461, 477, 40, -1, -1, -1, -1, 0, 0};
  constexpr size_t kMaxFrames = 64;
  const bool wide = codec == Codec::kAmrWideband;
  Bits bits(payload);
  bits.Read(aligned ? 8 : 4);  // The mode that the sender asks for.
  std::vector<unsigned> entries;
  for (bool more = true; more;) {
    if (entries.size() == kMaxFrames) return {};
    more = bits.Read(1) != 0;
    entries.push_back(bits.Read(5));
    if (aligned) bits.Align();
  }
  std::vector<CodedFrame> frames;
  for (const unsigned entry : entries) {
    const unsigned type = entry >> 1U;
    int left = (wide ? kWide : kNarrow)[type];
    if (left < 0) return {};
    std::string frame(1, static_cast<char>(entry << 2U));
    for (; left > 0; left -= 8) {
      const auto count = static_cast<unsigned>(std::min(left, 8));
      frame += static_cast<char>(bits.Read(count) << (8 - count));
    }
    if (aligned) bits.Align();
    const bool is_intact_speech = type < (wide ? 9U : 8U) && (entry & 1U) != 0;
    frames.push_back({codec, wide ? 320U : 160U, is_intact_speech ? std::move(frame) : ""});
  }
  if (bits.bytes_read() != payload.size()) return {};
  return frames;
}

std::vector<CodedFrame> AmrPacket(const PayloadFormat& format, std::string_view payload) {
  if (format.Parameter("crc") == "1" || format.Parameter("robust-sorting") == "1" ||
      !format.Parameter("interleaving").empty()) {
    return {};
  }
  // Only the right packing fits the size, so a capture without its SDP needs no more than the name.
  const bool aligned = format.Parameter("octet-align") == "1";
  std::vector<CodedFrame> frames = AmrFrames(format.codec, payload, aligned);
  return frames.empty() ? AmrFrames(format.codec, payload, !aligned) : frames;
}

std::vector<CodedFrame> FramesOf(const PayloadFormat& format, std::string_view payload) {
  const Codec codec = format.codec;
  if (const uint32_t bits = format.facts().bits; bits != 0) {
    return {{codec, static_cast<uint32_t>(payload.size() * 8 / bits), std::string(payload)}};
  }
  if (codec == Codec::kOpus) return OpusPacket(payload);
  if (codec == Codec::kAmr || codec == Codec::kAmrWideband) return AmrPacket(format, payload);
  return EqualFrames(codec, payload);
}

}  // namespace

std::optional<Sound> Unpack(const PayloadFormat& format, std::string_view payload) {
  Sound sound;
  if (format.facts().decoder == nullptr) {
    sound.samples = Expand(format, payload);
    sound.length = static_cast<int64_t>(sound.samples.size());
  } else {
    sound.frames = FramesOf(format, payload);
    for (const CodedFrame& frame : sound.frames) sound.length += frame.samples;
  }
  if (sound.length == 0 || sound.length > CodedFrame::kMaxSamples) return std::nullopt;
  return sound;
}

bool HasFixedSize(const PayloadFormat& format) {
  return format.facts().bits != 0 || FrameSizeOf(format.codec, 0).bytes != 0;
}

uint32_t TicksIn(const PayloadFormat& format, size_t bytes) {
  if (const uint32_t bits = format.facts().bits; bits != 0) {
    return static_cast<uint32_t>(bytes * 8) /
           (bits * format.channels * (format.codec == Codec::kG722 ? 2 : 1));
  }
  const FrameSize size = FrameSizeOf(format.codec, bytes);
  if (size.bytes == 0 || bytes % size.bytes != 0) return 0;
  return static_cast<uint32_t>(bytes / size.bytes * size.samples);
}

}  // namespace tfext::capture
