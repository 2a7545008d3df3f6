// Lays parsed rows out as tensors.

#ifndef KERNELS_CORE_TEXT_BATCH_WRITER_H_
#define KERNELS_CORE_TEXT_BATCH_WRITER_H_

#include <cstdint>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/text/block.h"

namespace tfext {

// Where the tensors of a batch go, one after another.
class TensorSink {
 public:
  virtual ~TensorSink() = default;

  virtual Status Allocate(ValueType type, const std::vector<int64_t>& shape, void** data) = 0;

  // Sets `count` strings of a tensor from `first` on; the ith lies between splits[i] and
  // splits[i + 1] of `bytes`. Called from several threads at once.
  virtual void SetStrings(void* data, size_t first, size_t count, const char* bytes,
                          const int64_t* splits) const = 0;
};

struct WriteOptions {
  // The one row of a fixed or dense output has no batch dimension.
  bool single = false;
  int64_t max_dense_bytes = INT64_MAX;
  // What to do about a dense output that is larger.
  const char* dense_remedy = "";
};

// Writes the tensors of each output in turn. Of a repeated id, a dense output shows the largest
// value.
Status WriteBatch(const std::vector<Segment>& segments, const std::vector<OutputSpec>& outputs,
                  const WriteOptions& options, const Workers& workers, TensorSink* sink);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_BATCH_WRITER_H_
