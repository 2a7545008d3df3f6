#ifndef KERNELS_CORE_BASE_HUGE_PAGES_H_
#define KERNELS_CORE_BASE_HUGE_PAGES_H_

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace tfext {

constexpr size_t kHugePage = size_t{2} << 20U;

// Asks for huge pages where whole ones fit. One fault then does the work of 512, and scattered
// reads find their addresses translated. It is only advice, so failure does not matter.
inline void AskForHugePages(char* memory, size_t size) {
  const size_t lead = -reinterpret_cast<uintptr_t>(memory) % kHugePage;
  if (size < lead + kHugePage) return;
  madvise(memory + lead, (size - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_HUGE_PAGES_H_
