#include "kernels/core/base/thread_pool.h"

#include <system_error>
#include <utility>

#include "kernels/core/base/throwing.h"

namespace tfext {

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

Workers ThreadPool::workers() {
  return {threads_wanted_, [this](std::function<void()> task) { Schedule(std::move(task)); }};
}

void ThreadPool::Schedule(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    if (tasks_.size() > idle_ && static_cast<int>(threads_.size()) + 1 < threads_wanted_) {
      try {
        threads_.emplace_back([this] { Work(); });
      } catch (const std::system_error&) {
        tasks_.pop_back();  // The caller does the work alone.
      }
    }
  }
  changed_.notify_one();
}

void ThreadPool::Work() {
  PrepareToThrow();
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    changed_.wait(lock, [this] { return closed_ || !tasks_.empty(); });
    --idle_;
    if (closed_) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace tfext
