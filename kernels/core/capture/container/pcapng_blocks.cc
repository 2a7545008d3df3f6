#include "kernels/core/capture/container/pcapng_blocks.h"

namespace tfext::capture::pcapng {
namespace {

constexpr uint16_t kEndOfOptions = 0;
constexpr uint16_t kTimeResolutionOption = 9;
constexpr uint16_t kTimeOffsetOption = 14;

// Returns 0 if a second does not fit in 64 bits.
uint64_t TicksPerSecond(uint8_t resolution) {
  const uint64_t base = (resolution & 0x80U) != 0 ? 2 : 10;
  uint64_t ticks = 1;
  for (unsigned i = 0; i < (resolution & 0x7fU); ++i) {
    if (__builtin_mul_overflow(ticks, base, &ticks)) return 0;
  }
  return ticks;
}

}  // namespace

Status ReadInterface(Cursor* body, bool big_endian, Interface* intact) {
  Interface interface;
  interface.ticks_per_second = 1000000;
  interface.link_type = body->Read<uint16_t>();
  body->Take(2);
  interface.snap_length = body->Read<uint32_t>();
  while (body->remaining() > 0) {
    const auto code = body->Read<uint16_t>();
    const auto length = body->Read<uint16_t>();
    if (code == kEndOfOptions) break;
    Cursor value(body->Take((length + 3U) & ~3U), big_endian);
    if (code == kTimeResolutionOption) {
      interface.ticks_per_second = length >= 1 ? TicksPerSecond(value.Read<uint8_t>()) : 0;
      if (interface.ticks_per_second == 0) return DataLoss("its if_tsresol is unusable");
    } else if (code == kTimeOffsetOption) {
      if (length != 8) return DataLoss("its if_tsoffset has ", length, " bytes, not 8");
      interface.offset_seconds = static_cast<int64_t>(value.Read<uint64_t>());
    }
  }
  if (!body->ok()) return DataLoss("a field runs past the end of the block");
  *intact = interface;
  return {};
}

Status ReadPacket(const std::vector<Interface>& interfaces, uint32_t type, Cursor* body,
                  Packet* packet) {
  uint32_t number = 0;
  if (type == kEnhancedPacketBlock) {
    number = body->Read<uint32_t>();
  } else if (type == kObsoletePacketBlock) {
    number = body->Read<uint16_t>();
    body->Take(2);
  }
  if (number >= interfaces.size() || interfaces[number].ticks_per_second == 0) {
    return DataLoss("its interface, ", number, ", has no intact description");
  }
  const Interface& interface = interfaces[number];
  uint32_t captured_length = 0;
  if (type == kSimplePacketBlock) {
    packet->time = {};
    packet->wire_length = captured_length = body->Read<uint32_t>();
    if (interface.snap_length != 0) {
      captured_length = std::min(captured_length, interface.snap_length);
    }
  } else {
    const uint64_t upper = body->Read<uint32_t>();
    const uint64_t ticks = upper << 32U | body->Read<uint32_t>();
    const uint64_t rate = interface.ticks_per_second;
    packet->time = {static_cast<__int128>(ticks / rate) + interface.offset_seconds, ticks % rate,
                    rate};
    captured_length = body->Read<uint32_t>();
    packet->wire_length = body->Read<uint32_t>();
  }
  if (!body->ok()) return DataLoss("the block is too short for a packet header");
  if (captured_length > body->remaining()) {
    return DataLoss("its captured length is ", captured_length, ", but the block holds ",
                    body->remaining(), " bytes");
  }
  packet->data = body->Take(captured_length);
  packet->link_type = interface.link_type;
  packet->interface = static_cast<int32_t>(number);
  return {};
}

}  // namespace tfext::capture::pcapng
