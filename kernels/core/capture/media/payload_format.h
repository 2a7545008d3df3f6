// What a payload type stands for (RFC 3551, and SDP's rtpmap and fmtp).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_PAYLOAD_FORMAT_H_
#define KERNELS_CORE_CAPTURE_MEDIA_PAYLOAD_FORMAT_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tfext::capture {

// The numbers are stored in checkpoints. payload_format.cc has a row for each, in this order.
enum class Codec : uint8_t {
  kOther,
  kMuLaw,
  kALaw,
  kLinear16,
  kEvents,
  kComfortNoise,
  kG722,
  kOpus,
  kG729,
  kGsm,
  kIlbc,
  kG726Of16,
  kG726Of24,
  kG726Of32,
  kG726Of40,
  kAal2G726Of16,
  kAal2G726Of24,
  kAal2G726Of32,
  kAal2G726Of40,
  kAmr,
  kAmrWideband,
  kH264,
  kVp8,
};

struct CodecFacts {
  enum Kind : uint8_t { kNeither, kAudio, kVideo };

  // As an rtpmap has it, in capitals.
  std::string_view name;
  Kind kind = kNeither;
  // FFmpeg's name for the decoder. Null if none is needed.
  const char* decoder = nullptr;
  // The samples in a second, and the ticks of the RTP clock. 0 if the rtpmap says.
  uint32_t sample_rate = 0;
  uint32_t clock_rate = 0;
  // The bits of a sample in a payload, if they are packed without frames.
  uint32_t bits = 0;
};

const CodecFacts& FactsOf(Codec codec);

constexpr uint32_t kMinSampleRate = 1000;
constexpr uint32_t kMaxSampleRate = 384000;

constexpr bool IsSampleRate(int64_t rate) {
  return rate >= kMinSampleRate && rate <= kMaxSampleRate;
}

struct PayloadFormat {
  // From "name/rate[/channels][;parameters]". What we cannot decode is kOther, and keeps its name.
  static PayloadFormat Parse(std::string_view description);
  // What RFC 3551 assigns to a number below 128. Nameless if it assigns nothing.
  static const PayloadFormat& OfStaticType(uint8_t payload_type);

  const CodecFacts& facts() const { return FactsOf(codec); }
  bool is_audio() const { return facts().kind == CodecFacts::kAudio; }
  bool is_video() const { return facts().kind == CodecFacts::kVideo; }
  uint32_t sample_rate() const { return facts().sample_rate != 0 ? facts().sample_rate : rate; }
  // The value of an fmtp parameter, or nothing.
  std::string_view Parameter(std::string_view wanted) const;

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.codec, self.rate, self.channels, self.name);
    archive.Since(2, self.parameters);
    archive.Require(self.IsSound());
  }

  bool IsSound() const;

  Codec codec = Codec::kOther;
  // Of the RTP clock.
  uint32_t rate = 0;
  uint32_t channels = 1;
  std::string name;
  std::string parameters;
};

using PayloadFormats = std::map<uint8_t, PayloadFormat>;

// The format of a type: by the SDP, or else by the user, or else by RFC 3551.
const PayloadFormat& FormatOf(uint8_t payload_type, const PayloadFormats& described,
                              const PayloadFormats& given);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_PAYLOAD_FORMAT_H_
