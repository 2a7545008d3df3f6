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

}  // namespace tfext::capture::pcapng
