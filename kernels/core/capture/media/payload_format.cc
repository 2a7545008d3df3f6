#include "kernels/core/capture/media/payload_format.h"

#include <array>
#include <utility>

#include "kernels/core/capture/media/words.h"

namespace tfext::capture {
namespace {

constexpr uint32_t kMaxChannels = 8;
constexpr auto kAudio = CodecFacts::kAudio;

constexpr CodecFacts kCodecs[] = {
    {""},
    {"PCMU", kAudio, nullptr, 0, 0, 8},
    {"PCMA", kAudio, nullptr, 0, 0, 8},
    {"L16", kAudio, nullptr, 0, 0, 16},
    {"TELEPHONE-EVENT"},
    {"CN"},
    {"G722", kAudio, "g722", 16000, 8000, 4},
    // FFmpeg's own Opus decoder holds some samples of a first SILK packet back.
    {"OPUS", kAudio, "libopus", 48000, 48000},
    {"G729", kAudio, "g729", 8000, 8000},
    {"GSM", kAudio, "gsm", 8000, 8000},
    {"ILBC", kAudio, "ilbc", 8000, 8000},
    {"G726-16", kAudio, "g726le", 8000, 8000, 2},
    {"G726-24", kAudio, "g726le", 8000, 8000, 3},
    {"G726-32", kAudio, "g726le", 8000, 8000, 4},
    {"G726-40", kAudio, "g726le", 8000, 8000, 5},
    {"AAL2-G726-16", kAudio, "g726", 8000, 8000, 2},
    {"AAL2-G726-24", kAudio, "g726", 8000, 8000, 3},
    {"AAL2-G726-32", kAudio, "g726", 8000, 8000, 4},
    {"AAL2-G726-40", kAudio, "g726", 8000, 8000, 5},
    {"AMR", kAudio, "amrnb", 8000, 8000},
    {"AMR-WB", kAudio, "amrwb", 16000, 16000},
    {"H264", CodecFacts::kVideo, "h264", 0, 90000},
    {"VP8", CodecFacts::kVideo, "vp8", 0, 90000},
};
static_assert(std::size(kCodecs) == static_cast<size_t>(Codec::kVp8) + 1);

constexpr std::pair<uint8_t, std::string_view> kStaticTypes[] = {
    {0, "PCMU/8000"},    {3, "GSM/8000"},    {4, "G723/8000"},   {5, "DVI4/8000"},
    {6, "DVI4/16000"},   {7, "LPC/8000"},    {8, "PCMA/8000"},   {9, "G722/8000"},
    {10, "L16/44100/2"}, {11, "L16/44100"},  {12, "QCELP/8000"}, {13, "CN/8000"},
    {14, "MPA/90000"},   {15, "G728/8000"},  {16, "DVI4/11025"}, {17, "DVI4/22050"},
    {18, "G729/8000"},   {26, "JPEG/90000"}, {31, "H261/90000"}, {32, "MPV/90000"},
    {33, "MP2T/90000"},  {34, "H263/90000"}};

Codec CodecNamed(std::string_view name) {
  // The annexes share G.729's bit stream, and some phones name them.
  if (IsWord(name, "G729A") || IsWord(name, "G729B")) return Codec::kG729;
  for (size_t i = 1; i < std::size(kCodecs); ++i) {
    if (IsWord(name, kCodecs[i].name)) return static_cast<Codec>(i);
  }
  return Codec::kOther;
}

}  // namespace

const CodecFacts& FactsOf(Codec codec) {
  const auto row = static_cast<size_t>(codec);
  return kCodecs[row < std::size(kCodecs) ? row : 0];
}

PayloadFormat PayloadFormat::Parse(std::string_view description) {
  constexpr size_t kMaxName = 40;
  PayloadFormat format;
  std::string_view map = TakeUntil(';', &description);
  format.name = map.substr(0, kMaxName);
  format.parameters = description;
  const Codec codec = CodecNamed(TakeUntil('/', &map));
  const CodecFacts& facts = FactsOf(codec);
  format.rate = NumberIn(TakeUntil('/', &map), kMaxSampleRate).value_or(0);
  // The payload format fixes these clocks, and phones that announce G722/16000 still keep to it.
  if (facts.clock_rate != 0) format.rate = facts.clock_rate;
  const uint32_t channels = map.empty() ? 1 : NumberIn(map, kMaxChannels).value_or(0);
  if (!IsSampleRate(format.rate) || channels == 0) return format;
  // Opus is always announced as stereo, and its decoder mixes that down.
  if (facts.decoder != nullptr && channels != 1 && codec != Codec::kOpus) return format;
  format.channels = facts.decoder != nullptr ? 1 : channels;
  format.codec = codec;
  return format;
}

const PayloadFormat& PayloadFormat::OfStaticType(uint8_t payload_type) {
  static const auto* const formats = [] {
    auto* all = new std::array<PayloadFormat, 128>();
    for (const auto& [number, description] : kStaticTypes) (*all)[number] = Parse(description);
    return all;
  }();
  return (*formats)[payload_type & 0x7fU];
}

std::string_view PayloadFormat::Parameter(std::string_view wanted) const {
  return ParameterIn(parameters, wanted);
}

bool PayloadFormat::IsSound() const {
  if (codec == Codec::kOther) return true;
  return codec <= Codec::kVp8 && IsSampleRate(rate) && channels >= 1 && channels <= kMaxChannels &&
         (facts().clock_rate == 0 || facts().clock_rate == rate);
}

const PayloadFormat& FormatOf(uint8_t payload_type, const PayloadFormats& described,
                              const PayloadFormats& given) {
  for (const PayloadFormats* formats : {&described, &given}) {
    const auto found = formats->find(payload_type);
    if (found != formats->end()) return found->second;
  }
  return PayloadFormat::OfStaticType(payload_type);
}

}  // namespace tfext::capture
