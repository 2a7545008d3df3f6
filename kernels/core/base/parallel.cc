#include "kernels/core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <new>
#include <thread>

#include "kernels/core/base/clock.h"
#include "kernels/core/base/throwing.h"

namespace tfext {
namespace {

// Asks until `done` holds or about as long as a sleep would cost, and gives way to other threads.
template <typename Done>
bool HoldsSoon(const Done& done) {
  if (done()) return true;
  for (const auto until = Clock::now() + std::chrono::microseconds(50); Clock::now() < until;) {
    std::this_thread::yield();
    if (done()) return true;
  }
  return false;
}

}  // namespace

std::unique_lock<std::mutex> LockSoon(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  if (!HoldsSoon([&lock] { return lock.try_lock(); })) lock.lock();
  return lock;
}

void ParallelFor(const Workers& workers, size_t tasks, const std::function<void(size_t)>& task) {
  const size_t threads = std::min<size_t>(std::max(workers.count, 1), tasks);
  if (threads <= 1) {
    for (size_t i = 0; i < tasks; ++i) task(i);
    return;
  }
  // A helper may start after the return. It then finds no task left and touches only this.
  struct Shared {
    std::atomic<size_t> next{0};
    std::mutex mutex;
    std::condition_variable finished;
    std::atomic<size_t> done{0};
    std::exception_ptr exception;
  };
  const auto shared = std::make_shared<Shared>();
  const auto work = [shared, tasks, task = &task] {
    PrepareToThrow();
    size_t done = 0;
    for (size_t i = shared->next++; i < tasks; i = shared->next++, ++done) {
      try {
        (*task)(i);
      } catch (...) {
        const std::lock_guard lock(shared->mutex);
        shared->exception = std::current_exception();
      }
    }
    const std::lock_guard lock(shared->mutex);
    shared->done += done;
    if (shared->done == tasks) shared->finished.notify_one();
  };
  try {
    for (size_t i = 1; i < threads; ++i) workers.schedule(work);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): fewer helpers will do.
  }
  work();
  const auto all_done = [&] { return shared->done == tasks; };
  if (!HoldsSoon(all_done)) {
    std::unique_lock lock(shared->mutex);
    shared->finished.wait(lock, all_done);
  }
  if (shared->exception) std::rethrow_exception(shared->exception);
}

}  // namespace tfext
