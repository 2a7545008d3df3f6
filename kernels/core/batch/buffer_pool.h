#ifndef KERNELS_CORE_BATCH_BUFFER_POOL_H_
#define KERNELS_CORE_BATCH_BUFFER_POOL_H_

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace tfext::batch {

// Hands returned buffers out again. A fresh page costs more to fault in than to fill, and malloc
// gives large blocks back to the system. Idle buffers never take much more than those in use have
// taken at one time. Safe for concurrent use.
class BufferPool {
 public:
  static constexpr size_t kAlignment = 64;

  // Where the memory comes from. `allocate` gives kAlignment, or null.
  struct Backing {
    std::function<void*(size_t)> allocate;
    std::function<void(void*)> free;
  };

  // `max_idle_bytes` is at least a mebibyte.
  BufferPool(Backing backing, size_t max_idle_bytes)
      : backing_(std::move(backing)), max_idle_bytes_(max_idle_bytes) {}
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  // Every buffer must have been given back.
  ~BufferPool() { Close(); }

  // Null if there is no memory. The content is arbitrary.
  void* Take(size_t size);
  void Give(void* buffer);

  // Frees the idle buffers, and from now on each that is given back.
  void Close();

 private:
  char* TakeIdle(size_t capacity);
  // Needs the lock.
  void FreeIdle();

  const Backing backing_;
  const size_t max_idle_bytes_;
  std::mutex mutex_;
  // Blocks by capacity. A block starts with its capacity, and the buffer follows at kAlignment.
  std::map<size_t, std::vector<char*>> idle_;
  size_t idle_bytes_ = 0;
  size_t used_bytes_ = 0;
  size_t most_used_bytes_ = 0;
  bool closed_ = false;
};

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_BUFFER_POOL_H_
