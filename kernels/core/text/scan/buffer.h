#ifndef KERNELS_CORE_TEXT_SCAN_BUFFER_H_
#define KERNELS_CORE_TEXT_SCAN_BUFFER_H_

#include <algorithm>
#include <cstddef>
#include <memory>

namespace tfext::text {

// A growing array of plain values. Unlike a vector, it lends out room without filling it.
template <typename T>
class Buffer {
 public:
  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  T& operator[](size_t index) { return items_[index]; }
  const T& operator[](size_t index) const { return items_[index]; }

  // The end of the array, with space for `count` more items behind it.
  T* Room(size_t count) {
    if (capacity_ - size_ < count) Grow(count);
    return data() + size_;
  }
  // The same, and counts them in.
  T* Extend(size_t count) {
    T* const room = Room(count);
    size_ += count;
    return room;
  }
  void Append(const T* items, size_t count) { std::copy_n(items, count, Extend(count)); }
  void Append(T item) { *Extend(1) = item; }
  void Truncate(size_t size) { size_ = size; }

 private:
  [[gnu::noinline]] void Grow(size_t count) {
    const size_t capacity = std::max(size_ + count, 2 * capacity_);
    std::unique_ptr<T[]> larger(new T[capacity]);
    std::copy_n(data(), size_, larger.get());
    items_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<T[]> items_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_BUFFER_H_
