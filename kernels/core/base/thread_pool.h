#ifndef KERNELS_CORE_BASE_THREAD_POOL_H_
#define KERNELS_CORE_BASE_THREAD_POOL_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "kernels/core/base/parallel.h"

namespace tfext {

// Workers for an edge that has no pool of its own. A thread starts when a task first needs it.
class ThreadPool {
 public:
  // `threads` includes the caller, who always works too.
  explicit ThreadPool(int threads) : threads_wanted_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  // Tasks that have not begun are dropped, which users of Workers allow.
  ~ThreadPool();

  // Valid while the pool lives.
  Workers workers();

 private:
  void Schedule(std::function<void()> task);
  void Work();

  const int threads_wanted_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  size_t idle_ = 0;
  bool closed_ = false;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_THREAD_POOL_H_
