// What a flow takes from a packet. These layouts are stored in checkpoints.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_SIGHTING_H_
#define KERNELS_CORE_CAPTURE_FLOWS_SIGHTING_H_

#include <cstdint>

namespace tfext::capture {

enum TcpFlag : unsigned { kFinFlag = 0x01, kSynFlag = 0x02, kRstFlag = 0x04, kAckFlag = 0x10 };

struct Sighting {
  bool has(TcpFlag flag) const { return (tcp_flags & flag) != 0; }
  bool opens() const { return has(kSynFlag) && !has(kAckFlag); }

  int64_t time;
  uint32_t size;
  uint32_t tcp_flags;
};

struct DetailedSighting : Sighting {
  int32_t file;
  // Of TCP or UDP, and else 0.
  uint32_t header_size;
  uint32_t payload_size;
  uint32_t tcp_seq;
  uint32_t tcp_window;
  // -1 without ICMP.
  int16_t icmp_type;
  int16_t icmp_code;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_SIGHTING_H_
