#ifndef KERNELS_CORE_ENGINE_READ_AHEAD_H_
#define KERNELS_CORE_ENGINE_READ_AHEAD_H_

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

namespace tfext::engine {

// Passes results in order from one producing thread to a consumer. It holds two results of any
// size, or more while they are small, so that the threads seldom have to wake each other.
template <typename Result>
class ReadAheadQueue {
 public:
  // Waits for room. False once the queue is closed.
  bool Push(Result result, size_t bytes) {
    std::unique_lock lock(mutex_);
    results_.emplace_back(std::move(result), bytes);
    bytes_ += bytes;
    const bool full = Holds(kMaxResults, kMaxBytes);
    // A consumer that woke to a held lock would go back to sleep.
    lock.unlock();
    filled_.notify_one();
    lock.lock();
    if (full) drained_.wait(lock, [this] { return closed_ || IsLow(); });
    return !closed_;
  }

  // Waits for a result. Nothing if none comes in time, or the queue is drained.
  std::optional<Result> Pop(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    if (patience.count() > 0) {
      filled_.wait_for(lock, patience, [this] { return closed_ || !results_.empty(); });
    }
    return PopLocked();
  }

  // Whether the queue is closed and empty.
  bool IsDrained() {
    const std::lock_guard lock(mutex_);
    return closed_ && results_.empty();
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    filled_.notify_all();
    drained_.notify_all();
  }

 private:
  static constexpr size_t kMaxResults = 32;
  static constexpr size_t kMaxBytes = size_t{4} << 20U;

  bool Holds(size_t results, size_t bytes) const {
    return results_.size() >= 2 && (results_.size() >= results || bytes_ >= bytes);
  }
  bool IsLow() const { return !Holds(kMaxResults / 2, kMaxBytes / 2); }

  std::optional<Result> PopLocked() {
    if (results_.empty()) return std::nullopt;
    auto [result, bytes] = std::move(results_.front());
    results_.pop_front();
    bytes_ -= bytes;
    if (IsLow()) drained_.notify_one();
    return std::move(result);
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable drained_;
  std::deque<std::pair<Result, size_t>> results_;
  size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_READ_AHEAD_H_
