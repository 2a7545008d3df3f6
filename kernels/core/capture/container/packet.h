#ifndef KERNELS_CORE_CAPTURE_CONTAINER_PACKET_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_PACKET_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

namespace tfext::capture {

// A time since 1970 as the file states it. A 64-bit count of seconds plus an offset needs 65 bits.
struct PacketTime {
  __int128 seconds = 0;
  uint64_t fraction = 0;
  uint64_t ticks_per_second = 1;

  double Seconds() const {
    const auto narrow = static_cast<int64_t>(seconds);  // Converts far more quickly.
    const auto whole =
        narrow == seconds ? static_cast<double>(narrow) : static_cast<double>(seconds);
    return whole + static_cast<double>(fraction) / static_cast<double>(ticks_per_second);
  }

  // Rounded down, and saturated.
  int64_t Nanoseconds() const {
    constexpr int64_t kBillion = 1000000000;
    __int128 total = seconds * kBillion;
    if (ticks_per_second == 1000000) {
      total += fraction * 1000;
    } else if (ticks_per_second == kBillion) {
      total += fraction;
    } else {
      total += static_cast<__int128>(fraction) * kBillion / ticks_per_second;
    }
    using Limits = std::numeric_limits<int64_t>;
    return static_cast<int64_t>(std::clamp<__int128>(total, Limits::min(), Limits::max()));
  }
};

struct Packet {
  PacketTime time;
  // Points into the reader, and is valid until it is used again.
  std::string_view data;
  uint32_t wire_length = 0;
  int32_t link_type = 0;
  int32_t interface = 0;
};

// The largest packet or block that we buffer. D-Bus, the largest link type, allows 128 MiB.
constexpr uint32_t kMaxPacketBytes = uint32_t{256} << 20U;

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_PACKET_H_
