// The one interface through which a source hands out data.

#ifndef KERNELS_CORE_BATCH_BATCH_SINK_H_
#define KERNELS_CORE_BATCH_BATCH_SINK_H_

#include <cstddef>
#include <memory>
#include <string_view>

#include "kernels/core/base/status.h"
#include "kernels/core/batch/output_spec.h"

namespace tfext::batch {

// The tensors of a finished batch. Only the edge that made the sink looks inside.
class Batch {
 public:
  virtual ~Batch() = default;
  virtual size_t bytes() const = 0;
};

// Memory for a tensor, taken before its shape is known so that a source can read straight into it.
struct Reservation {
  // Null if there was no memory.
  char* data = nullptr;
  Type type = Type::kUint8;
  int64_t elements = 0;
  // Keeps the memory alive. Only the sink knows its type.
  std::shared_ptr<void> owner;
};

// Strings that are collected one at a time, already in the form that the sink needs.
class StringList {
 public:
  virtual ~StringList() = default;
  virtual void Append(std::string_view bytes) = 0;
  virtual void Clear() = 0;
};

// Makes the tensors of one batch after another, in the order that the OutputSpecs give. Memory is
// reused between batches, so a new tensor holds arbitrary bytes. Used by one thread at a time,
// except for SetStrings().
class BatchSink {
 public:
  virtual ~BatchSink() = default;

  // Adds a tensor, whose memory stays in place. For strings, `*data` is only good for SetStrings().
  virtual Status Allocate(Type type, const Shape& shape, void** data) = 0;

  // Copies strings into the elements of a string tensor from `first` on. Several threads may do
  // this at once, for different elements.
  virtual void SetStrings(void* data, size_t first, const std::string_view* strings,
                          size_t count) const = 0;

  // For any type but strings.
  virtual Reservation Reserve(Type type, int64_t elements) = 0;
  // Adds the front of a reservation as a tensor. It must hold that many elements.
  virtual Status Adopt(const Reservation& reservation, const Shape& shape) = 0;

  virtual std::unique_ptr<StringList> NewStringList() = 0;
  // Adds a tensor of all the strings in a list of this sink, and empties the list.
  virtual Status AdoptStrings(StringList* strings, const Shape& shape) = 0;

  // If so, a sparse output is compressed by rows, as SciPy has it: ids[entries], values[entries],
  // row_splits[rows + 1], dense_shape[2].
  virtual bool wants_row_splits() const { return false; }

  // Hands over the tensors that were added, and starts the next batch.
  virtual std::unique_ptr<Batch> TakeBatch() = 0;
};

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_BATCH_SINK_H_
