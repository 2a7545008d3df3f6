#include "kernels/core/batch/buffer_pool.h"

#include <algorithm>
#include <cstdint>
#include <new>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/huge_pages.h"

namespace tfext::batch {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20U;

// Rounds up by at most an eighth, so that batches of similar size share buffers.
size_t CapacityFor(size_t size) {
  size_t step = BufferPool::kAlignment;
  while (step <= size / 16) step *= 2;
  return (size + step - 1) / step * step;
}

}  // namespace

void* BufferPool::Take(size_t size) {
  if (size > SIZE_MAX / 2) return nullptr;
  const size_t capacity = CapacityFor(size);
  if (char* const block = TakeIdle(capacity)) return block + kAlignment;
  char* const block = static_cast<char*>(backing_.allocate(kAlignment + capacity));
  if (block == nullptr) return nullptr;
  AskForHugePages(block + kAlignment, capacity);
  Store(capacity, block);
  const std::lock_guard lock(mutex_);
  used_bytes_ += capacity;
  most_used_bytes_ = std::max(most_used_bytes_, used_bytes_);
  return block + kAlignment;
}

char* BufferPool::TakeIdle(size_t capacity) {
  const std::lock_guard lock(mutex_);
  for (auto at = idle_.lower_bound(capacity);
       at != idle_.end() && at->first - capacity <= capacity / 4; ++at) {
    if (at->second.empty()) continue;
    // The latest is the likeliest to be in a cache.
    char* const block = at->second.back();
    at->second.pop_back();
    idle_bytes_ -= at->first;
    used_bytes_ += at->first;
    most_used_bytes_ = std::max(most_used_bytes_, used_bytes_);
    return block;
  }
  return nullptr;
}

void BufferPool::Give(void* buffer) {
  char* const block = static_cast<char*>(buffer) - kAlignment;
  const auto capacity = Load<size_t>(block);
  const std::lock_guard lock(mutex_);
  used_bytes_ -= capacity;
  const size_t allowed = std::clamp(most_used_bytes_, kMebibyte, max_idle_bytes_);
  if (closed_ || capacity > allowed) return backing_.free(block);
  // So many are idle only if their sizes are no longer asked for.
  if (idle_bytes_ + capacity > allowed) FreeIdle();
  try {
    idle_[capacity].push_back(block);
    idle_bytes_ += capacity;
  } catch (const std::bad_alloc&) {
    backing_.free(block);
  }
}

void BufferPool::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  FreeIdle();
}

void BufferPool::FreeIdle() {
  for (const auto& [capacity, blocks] : idle_) {
    for (char* const block : blocks) backing_.free(block);
  }
  idle_.clear();
  idle_bytes_ = 0;
}

}  // namespace tfext::batch
