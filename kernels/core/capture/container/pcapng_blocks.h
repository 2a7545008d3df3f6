// The parts of pcapng that can be read without knowing the blocks before them.

#ifndef KERNELS_CORE_CAPTURE_CONTAINER_PCAPNG_BLOCKS_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_PCAPNG_BLOCKS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/status.h"
#include "kernels/core/capture/container/packet.h"

namespace tfext::capture::pcapng {

constexpr uint32_t kSectionBlock = 0x0a0d0d0a;
constexpr uint32_t kInterfaceBlock = 1;
constexpr uint32_t kObsoletePacketBlock = 2;
constexpr uint32_t kSimplePacketBlock = 3;
constexpr uint32_t kEnhancedPacketBlock = 6;
constexpr uint32_t kByteOrderMagic = 0x1a2b3c4d;
// A type, and the length both before and after the body.
constexpr size_t kFrameSize = 12;

inline bool HoldsPacket(uint32_t type) {
  return type == kEnhancedPacketBlock || type == kSimplePacketBlock || type == kObsoletePacketBlock;
}

struct Interface {
  // 0 marks a damaged description, which still takes up its number.
  uint64_t ticks_per_second = 0;
  int64_t offset_seconds = 0;
  uint32_t snap_length = 0;
  int32_t link_type = 0;
};

struct Frame {
  uint32_t type;
  uint32_t length;
  bool big_endian;

  bool HasValidLength() const {
    return length >= kFrameSize && length % 4 == 0 && length <= kMaxPacketBytes;
  }
};

// Needs kFrameSize bytes. Nothing for a section whose byte order is unreadable.
inline std::optional<Frame> FrameAt(const char* bytes, bool big) {
  if (Load<uint32_t>(bytes) == kSectionBlock) {
    big = Load<uint32_t>(bytes + 8) != kByteOrderMagic;
    if (Load<uint32_t>(bytes + 8, big) != kByteOrderMagic) return std::nullopt;
  }
  return Frame{Load<uint32_t>(bytes, big), Load<uint32_t>(bytes + 4, big), big};
}

// Reads the body of a description. A failure leaves `intact` as it is.
Status ReadInterface(Cursor* body, bool big_endian, Interface* intact);

// Reads the body of a block that HoldsPacket(), in a section with these interfaces.
Status ReadPacket(const std::vector<Interface>& interfaces, uint32_t type, Cursor* body,
                  Packet* packet);

}  // namespace tfext::capture::pcapng

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_PCAPNG_BLOCKS_H_
