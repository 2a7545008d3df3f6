// What an RTCP receiver would report of a stream (RFC 3550, A.1, A.3 and A.8).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_RECEPTION_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RECEPTION_H_

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "kernels/core/capture/media/rtp.h"

namespace tfext::capture {

struct ReceptionCounts {
  double jitter_ms() const { return static_cast<double>(jitter_ps) / 1e9; }

  // Unsigned, so that whatever was restored can be added.
  void operator+=(const ReceptionCounts& other) {
    packets += other.packets;
    expected += other.expected;
    jitter_ps = std::max(jitter_ps, other.jitter_ps);
  }

  uint64_t packets;
  uint64_t expected;
  // The largest so far, in picoseconds.
  uint64_t jitter_ps;
};

class Reception {
 public:
  ReceptionCounts counts() const { return {packets_, earlier_ + expected_, largest_jitter_}; }

  // Takes every packet. `has_jumped` says that its timestamp does not go on from the others'.
  void Count(const RtpPacket& packet, bool has_jumped) {
    const int ahead = SequenceAhead(packet.sequence, static_cast<uint32_t>(highest_));
    if (packets_++ == 0 || std::abs(ahead) > kMaxDropout || (has_jumped && ahead <= 0)) {
      // The sender has started again.
      earlier_ += expected_;
      expected_ = 1;
      highest_ = packet.sequence;
    } else if (ahead > 0) {
      expected_ += ahead;
      highest_ = packet.sequence;
    } else {
      expected_ = std::max<uint64_t>(expected_, 1 - ahead);
    }
  }

  // Takes the packets of audio, since a key press keeps one timestamp while it lasts.
  void Time(const RtpPacket& packet, uint32_t clock_rate, int64_t time, bool has_jumped) {
    if (clock_rate == clock_rate_ && !has_jumped) {
      constexpr int64_t kTrillion = 1000000000000;
      const __int128 ticks = static_cast<int32_t>(packet.timestamp - timestamp_);
      const __int128 change = (__int128{time} - time_) * 1000 - ticks * kTrillion / clock_rate;
      const __int128 size = std::min<__int128>(change < 0 ? -change : change, INT64_MAX);
      jitter_ = static_cast<uint64_t>(jitter_ + (size - jitter_) / 16);
      largest_jitter_ = std::max(largest_jitter_, jitter_);
    }
    clock_rate_ = clock_rate;
    timestamp_ = packet.timestamp;
    time_ = time;
  }

 private:
  // It is saved as its bytes.
  uint64_t packets_ = 0;
  // Before the latest restart, and since.
  uint64_t earlier_ = 0;
  uint64_t expected_ = 0;
  uint64_t highest_ = 0;
  uint64_t jitter_ = 0;
  uint64_t largest_jitter_ = 0;
  int64_t time_ = 0;
  uint32_t timestamp_ = 0;
  uint32_t clock_rate_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RECEPTION_H_
