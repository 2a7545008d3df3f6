#include "kernels/core/base/crc32c.h"

#include <isa-l/crc.h>

namespace tfext {

uint32_t Crc32c(std::string_view bytes, uint32_t previous) {
  constexpr size_t kMostAtOnce = size_t{1} << 30U;  // The library takes an int.
  uint32_t state = ~previous;
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kMostAtOnce);
    state = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(part.data())),
                        static_cast<int>(part.size()), state);
    bytes.remove_prefix(part.size());
  }
#ifdef __x86_64__
  // ISA-L leaves the upper parts of the vector registers in use. SSE code on this thread, such as
  // an audio decoder, would from then on run at little more than half its speed.
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
  return ~state;
}

}  // namespace tfext
