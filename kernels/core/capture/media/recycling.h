// Each packet of audio needs a few small blocks until its batch is delivered. malloc keeps only
// seven of a size at hand, and a batch frees hundreds at once.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_RECYCLING_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RECYCLING_H_

#include <cstddef>
#include <deque>

namespace tfext::capture {

// A thread keeps up to 4 MiB of the small blocks that it gives back, until it ends.
void* TakeBlock(size_t size);
void GiveBlock(void* block, size_t size);

template <typename T>
struct Recycling {
  using value_type = T;

  Recycling() = default;
  template <typename Other>
  Recycling(const Recycling<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  // NOLINTBEGIN(bugprone-sizeof-expression): a deque also allocates pointers.
  T* allocate(size_t count) { return static_cast<T*>(TakeBlock(count * sizeof(T))); }
  void deallocate(T* block, size_t count) {
    GiveBlock(static_cast<void*>(block), count * sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)

  bool operator==(const Recycling& /*other*/) const { return true; }
  bool operator!=(const Recycling& /*other*/) const { return false; }
};

template <typename T>
using RecyclingDeque = std::deque<T, Recycling<T>>;

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RECYCLING_H_
