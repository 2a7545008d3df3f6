#ifndef KERNELS_CORE_BATCH_ARRAY_SINK_H_
#define KERNELS_CORE_BATCH_ARRAY_SINK_H_

#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/batch/batch_sink.h"
#include "kernels/core/batch/buffer_pool.h"

namespace tfext::batch {

// A tensor in plain memory.
struct Array {
  Type type;
  Shape shape;
  // In row-major order. Strings are std::string_views.
  void* data;
  // Keeps all of that alive, and may outlive the sink. Null for a small array, which lies in its
  // batch.
  std::shared_ptr<void> owner;
};

struct ArrayBatch : Batch {
  struct Spares;

  ~ArrayBatch() override;
  size_t bytes() const override;

  std::vector<Array> arrays;
  // The memory of the small arrays.
  std::unique_ptr<char[]> slab;
  // Where those two go in the end. Freeing them on another thread would lock malloc's arena.
  std::shared_ptr<Spares> spares;
};

// The sink for everything but TensorFlow. Its batches are ArrayBatches.
class ArraySink : public BatchSink {
 public:
  explicit ArraySink(bool wants_row_splits = true);
  ~ArraySink() override;

  Status Allocate(Type type, const Shape& shape, void** data) override;
  void SetStrings(void* data, size_t first, const std::string_view* strings,
                  size_t count) const override;
  Reservation Reserve(Type type, int64_t elements) override;
  Status Adopt(const Reservation& reservation, const Shape& shape) override;
  std::unique_ptr<StringList> NewStringList() override;
  Status AdoptStrings(StringList* strings, const Shape& shape) override;
  bool wants_row_splits() const override { return wants_row_splits_; }
  std::unique_ptr<Batch> TakeBatch() override;

  // The tensors that were added since the last TakeBatch().
  const std::vector<Array>& arrays() const { return arrays_; }

 private:
  // Null if the slab has no room.
  void* AllocateSmall(size_t size);

  const bool wants_row_splits_;
  const std::shared_ptr<BufferPool> pool_;
  std::vector<Array> arrays_;
  std::unique_ptr<char[]> slab_;
  size_t slab_used_ = 0;
  const std::shared_ptr<ArrayBatch::Spares> spares_;
};

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_ARRAY_SINK_H_
