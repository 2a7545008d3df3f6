// RTP packets (RFC 3550).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_RTP_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RTP_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tfext::capture {

struct RtpPacket {
  // RFC 5761: RTCP on the same port looks like one of the types 64 to 95 with the marker set.
  bool could_be_rtcp() const { return marker && payload_type >= 64 && payload_type < 96; }

  uint32_t ssrc;
  uint32_t timestamp;
  uint16_t sequence;
  uint8_t payload_type;
  bool marker;
  std::string_view payload;
};

// Nothing unless the bytes could be RTP. With `keep_padding` the payload is all that follows the
// header. That is for packets whose end is missing or encrypted.
std::optional<RtpPacket> ParseRtp(std::string_view bytes, bool keep_padding);

// How many packets later `sequence` is, through the wrap. Negative if it is earlier.
inline int SequenceAhead(uint32_t sequence, uint32_t of) {
  return static_cast<int16_t>(sequence - of);
}

// RFC 3550, A.1: beyond these distances a sequence number is neither loss nor reordering.
constexpr int kMaxDropout = 3000;
constexpr int kMaxMisorder = 100;

// No network holds a packet so long, so a stream that is silent for longer has paused.
constexpr uint64_t kPauseNs = 1000000000;

// A copy of a datagram that ParseRtp() accepts.
struct HeldPacket {
  std::optional<RtpPacket> Parse() const { return ParseRtp(bytes, is_cut != 0); }

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.bytes, self.is_cut, self.time);
  }

  std::string bytes;
  uint8_t is_cut = 0;
  int64_t time = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RTP_H_
