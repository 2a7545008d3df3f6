#ifndef KERNELS_CORE_BASE_CLOCK_H_
#define KERNELS_CORE_BASE_CLOCK_H_

#include <chrono>

namespace tfext {

using Clock = std::chrono::steady_clock;

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_CLOCK_H_
