#ifndef KERNELS_CORE_BASE_PARALLEL_H_
#define KERNELS_CORE_BASE_PARALLEL_H_

#include <cstddef>
#include <functional>
#include <mutex>

namespace tfext {

// Someone else's thread pool. The default is the calling thread alone.
struct Workers {
  int count = 1;
  std::function<void(std::function<void()>)> schedule;
};

// Calls task(0) to task(tasks - 1), in any order, and returns when all are done. The caller works
// too and never waits for a helper to start, so a busy pool cannot block it. If tasks throw, the
// caller gets one of the exceptions.
void ParallelFor(const Workers& workers, size_t tasks, const std::function<void(size_t)>& task);

// Locks a mutex that is held only for microseconds. Falling asleep and waking up would take longer
// than that, so it keeps trying for a moment first.
std::unique_lock<std::mutex> LockSoon(std::mutex& mutex);

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_PARALLEL_H_
