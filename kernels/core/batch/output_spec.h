// How a source says what it yields. Both Python sides build their elements from this.

#ifndef KERNELS_CORE_BATCH_OUTPUT_SPEC_H_
#define KERNELS_CORE_BATCH_OUTPUT_SPEC_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/base/value.h"
#include "kernels/core/batch/type.h"

namespace tfext::batch {

using Shape = std::vector<int64_t>;

// A size that may differ between rows or batches: Python's None.
constexpr int64_t kAnySize = -1;

// The tensors that an output is made of, in the order in which a source adds them to the sink.
// Saved graphs depend on that order.
enum class Layout {
  // One array of [rows, shape...], without the first dimension if the dataset is unbatched.
  kDense,
  // The same, of [rows, width], for a source that fills it from ids and values.
  kScattered,
  // indices[entries][2], values[entries], dense_shape[2]. See also BatchSink::wants_row_splits().
  kSparse,
  // values[entries], row_splits[rows + 1]: other values at the indices of the output before it.
  kSparseValues,
  // The values, then row splits for each dimension of `shape` up to the last that varies.
  kRagged,
  // ids[entries], values[entries], row_splits[rows + 1]: two ragged outputs with the same rows.
  kRaggedPairs,
};

struct OutputSpec {
  std::string name;
  Type type = Type::kFloat32;
  // Of one row.
  Shape shape;
  Layout layout = Layout::kDense;
};

// Describes an output for Python, as a dict of `name`, `layout`, `shape` and `tensors`, which lists
// each tensor's dtype and shape. `batch` is empty for single rows, and else holds the batch size.
// The layouts other than the dense ones treat a single row as a batch of one.
Value Describe(const OutputSpec& output, const Shape& batch);

// The number of dimensions up to the last one that varies.
size_t RaggedRank(const Shape& shape);

int64_t CountElements(const Shape& shape);

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_OUTPUT_SPEC_H_
