#ifndef KERNELS_CORE_BASE_THROWING_H_
#define KERNELS_CORE_BASE_THROWING_H_

#include <cxxabi.h>

namespace tfext {

// A thread's first exception allocates the C++ runtime's thread-local data, and glibc aborts if
// that fails. So a thread that may have to throw std::bad_alloc calls this before it uses memory.
inline void PrepareToThrow() {
  // The function is declared const, so a call whose result is unused would be dropped.
  [[maybe_unused]] const void* volatile const data = abi::__cxa_get_globals();
}

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_THROWING_H_
