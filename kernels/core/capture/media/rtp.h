// RTP packets (RFC 3550) and their audio formats (RFC 3551, RFC 4733).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_RTP_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RTP_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tfext::capture {

struct RtpPacket {
  uint32_t ssrc;
  uint32_t timestamp;
  uint16_t sequence;
  uint8_t payload_type;
  std::string_view payload;
};

// Nothing unless the bytes could be RTP. `is_cut` says that their end, and the padding, is missing.
std::optional<RtpPacket> ParseRtp(std::string_view bytes, bool is_cut);

// The numbers are stored in checkpoints.
enum class Codec : uint8_t { kOther, kMuLaw, kALaw, kLinear16, kEvents, kComfortNoise };

constexpr uint32_t kMaxSampleRate = 384000;

struct PayloadFormat {
  // From an rtpmap's "name/rate[/channels]". What we cannot decode is kOther, and keeps its name.
  static PayloadFormat Parse(std::string_view description);
  // What RFC 3551 assigns to the number. Nameless if it assigns nothing.
  static PayloadFormat OfStaticType(uint8_t payload_type);

  bool is_audio() const {
    return codec == Codec::kMuLaw || codec == Codec::kALaw || codec == Codec::kLinear16;
  }

  // Needs is_audio(). Several channels are averaged.
  std::vector<int16_t> Decode(std::string_view payload) const;
  size_t SamplesIn(std::string_view payload) const;

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.codec, self.rate, self.channels, self.name);
  }

  Codec codec = Codec::kOther;
  uint32_t rate = 0;
  uint32_t channels = 1;
  std::string name;
};

using PayloadFormats = std::map<uint8_t, PayloadFormat>;

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RTP_H_
