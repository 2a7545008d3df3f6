#include "kernels/core/batch/array_sink.h"

#include <array>
#include <cstddef>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "kernels/core/base/arena.h"

namespace tfext::batch {
namespace {

// The elements of a string tensor, and the bytes that they point into.
struct Strings {
  std::vector<std::string_view> views;
  Arena bytes;
  // Guards `bytes` in SetStrings().
  std::mutex mutex;
};

class ArrayStringList : public StringList {
 public:
  void Append(std::string_view bytes) override {
    char* const copy = strings_->bytes.Allocate(bytes.size());
    strings_->views.emplace_back(copy, bytes.copy(copy, bytes.size()));
  }

  void Clear() override {
    strings_->views.clear();
    strings_->bytes.Clear();
  }

  std::shared_ptr<Strings> Take() { return std::exchange(strings_, std::make_shared<Strings>()); }

 private:
  std::shared_ptr<Strings> strings_ = std::make_shared<Strings>();
};

void* AllocateAligned(size_t size) { return std::aligned_alloc(BufferPool::kAlignment, size); }

}  // namespace

struct ArrayBatch::Spares {
  std::mutex mutex;
  std::array<std::pair<std::vector<Array>, std::unique_ptr<char[]>>, 64> kept;
  size_t count = 0;
};

ArrayBatch::~ArrayBatch() {
  for (Array& array : arrays) array.owner.reset();
  const std::lock_guard lock(spares->mutex);
  if (spares->count < spares->kept.size()) {
    spares->kept[spares->count++] = {std::move(arrays), std::move(slab)};
  }
}

size_t ArrayBatch::bytes() const {
  size_t bytes = 0;
  for (const Array& array : arrays) {
    bytes += CountElements(array.shape) * SizeOf(array.type);
    if (array.type == Type::kString)
      bytes += static_cast<Strings*>(array.owner.get())->bytes.size();
  }
  return bytes;
}

ArraySink::ArraySink(bool wants_row_splits)
    : wants_row_splits_(wants_row_splits),
      pool_(std::make_shared<BufferPool>(BufferPool::Backing{AllocateAligned, std::free},
                                         size_t{512} << 20U)),
      spares_(std::make_shared<ArrayBatch::Spares>()) {}

ArraySink::~ArraySink() { pool_->Close(); }

Status ArraySink::Allocate(Type type, const Shape& shape, void** data) {
  const int64_t elements = CountElements(shape);
  if (type == Type::kString) {
    const auto strings = std::make_shared<Strings>();
    strings->views.resize(elements);
    arrays_.push_back({type, shape, strings->views.data(), strings});
    *data = strings.get();
    return {};
  }
  constexpr size_t kSmallBytes = 1024;
  const bool is_small = static_cast<uint64_t>(elements) <= kSmallBytes / SizeOf(type);
  *data = is_small ? AllocateSmall(elements * SizeOf(type)) : nullptr;
  if (*data != nullptr) {
    arrays_.push_back({type, shape, *data, nullptr});
    return {};
  }
  Reservation memory = Reserve(type, elements);
  if (memory.data == nullptr) {
    return {Code::kResourceExhausted, Cat("no memory for an array of ", elements, " elements")};
  }
  *data = memory.data;
  arrays_.push_back({type, shape, memory.data, std::move(memory.owner)});
  return {};
}

void* ArraySink::AllocateSmall(size_t size) {
  constexpr size_t kSlabBytes = size_t{16} << 10U;
  size += -size % alignof(std::max_align_t);
  if (size > kSlabBytes - slab_used_) return nullptr;
  if (slab_ == nullptr) slab_.reset(new char[kSlabBytes]);
  return slab_.get() + std::exchange(slab_used_, slab_used_ + size);
}

void ArraySink::SetStrings(void* data, size_t first, const std::string_view* strings,
                           size_t count) const {
  Strings& tensor = *static_cast<Strings*>(data);
  size_t size = 0;
  for (size_t i = 0; i < count; ++i) size += strings[i].size();
  std::unique_lock lock(tensor.mutex);
  char* copy = tensor.bytes.Allocate(size);
  lock.unlock();
  for (size_t i = 0; i < count; copy += strings[i++].size()) {
    tensor.views[first + i] = {copy, strings[i].copy(copy, strings[i].size())};
  }
}

Reservation ArraySink::Reserve(Type type, int64_t elements) {
  size_t size = 0;
  void* const data =
      __builtin_mul_overflow(elements, SizeOf(type), &size) ? nullptr : pool_->Take(size);
  if (data == nullptr) return {};
  return {static_cast<char*>(data), type, elements,
          std::shared_ptr<void>(data, [pool = pool_](void* buffer) { pool->Give(buffer); })};
}

Status ArraySink::Adopt(const Reservation& reservation, const Shape& shape) {
  arrays_.push_back({reservation.type, shape, reservation.data, reservation.owner});
  return {};
}

std::unique_ptr<StringList> ArraySink::NewStringList() {
  return std::make_unique<ArrayStringList>();
}

Status ArraySink::AdoptStrings(StringList* strings, const Shape& shape) {
  const std::shared_ptr<Strings> taken = static_cast<ArrayStringList*>(strings)->Take();
  arrays_.push_back({Type::kString, shape, taken->views.data(), taken});
  return {};
}

std::unique_ptr<Batch> ArraySink::TakeBatch() {
  auto batch = std::make_unique<ArrayBatch>();
  batch->spares = spares_;
  batch->arrays.swap(arrays_);
  batch->slab.swap(slab_);
  slab_used_ = 0;
  {
    const std::lock_guard lock(spares_->mutex);
    if (spares_->count > 0) std::tie(arrays_, slab_) = std::move(spares_->kept[--spares_->count]);
  }
  arrays_.clear();
  return batch;
}

}  // namespace tfext::batch
