#ifndef KERNELS_CORE_BATCH_BYTE_COLLECTOR_H_
#define KERNELS_CORE_BATCH_BYTE_COLLECTOR_H_

#include <algorithm>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

#include "kernels/core/batch/batch_sink.h"

namespace tfext::batch {

// Collects the bytes of a batch in the memory that will be delivered, which saves a copy.
class ByteCollector {
 public:
  explicit ByteCollector(BatchSink* sink) : sink_(sink) {}

  void Append(std::string_view bytes) {
    if (size_ + bytes.size() > capacity()) Grow(size_ + bytes.size());
    if (!bytes.empty()) std::memcpy(memory_.data + size_, bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  // Adds the bytes to the sink as a uint8 vector. Clear() must follow.
  Status Emit() {
    const Shape shape = {static_cast<int64_t>(size_)};
    expected_ = size_ + size_ / 8;
    if (size_ >= kSmallest && size_ >= capacity() / 2) {
      return sink_->Adopt(std::exchange(memory_, {}), shape);
    }
    void* copy = nullptr;
    TFEXT_RETURN_IF_ERROR(sink_->Allocate(Type::kUint8, shape, &copy));
    if (size_ > 0) std::memcpy(copy, memory_.data, size_);
    return {};
  }

  void Clear() { size_ = 0; }

 private:
  // Copying fewer bytes than this is quicker than reserving new memory.
  static constexpr size_t kSmallest = size_t{16} << 10U;

  size_t capacity() const { return memory_.elements; }

  void Grow(size_t size) {
    const size_t wanted = std::max({size, expected_, kSmallest, 2 * capacity()});
    Reservation larger = sink_->Reserve(Type::kUint8, static_cast<int64_t>(wanted));
    if (larger.data == nullptr) throw std::bad_alloc();
    if (size_ > 0) std::memcpy(larger.data, memory_.data, size_);
    memory_ = std::move(larger);
  }

  BatchSink* sink_;
  Reservation memory_;
  size_t size_ = 0;
  size_t expected_ = 0;
};

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_BYTE_COLLECTOR_H_
