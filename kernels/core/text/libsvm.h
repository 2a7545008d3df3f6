// Lines of libsvm and libffm: label[:weight] [qid:n] [field:]id:value ... [# comment]

#ifndef KERNELS_CORE_TEXT_LIBSVM_H_
#define KERNELS_CORE_TEXT_LIBSVM_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/core/text/block.h"
#include "kernels/core/text/sparse_rows.h"
#include "kernels/core/text/text_format.h"

namespace tfext {

struct LibsvmOptions {
  int64_t max_id = kWidestInBatch;
  int64_t index_base = 0;
  bool multilabel = false;
  bool ffm = false;
  Duplicates duplicates = Duplicates::kKeep;
  // Of features, labels and weights: float or double.
  ValueType type = ValueType::kFloat;
  bool vectors = HasVectors();
};

// Features, fields (with `ffm`), label, qid and weight.
std::vector<OutputSpec> LibsvmOutputs(const LibsvmOptions& options);

std::unique_ptr<LineParser> NewLibsvmParser(const LibsvmOptions& options);

// For files, in which blank lines and lines with only a comment are not rows.
std::unique_ptr<TextFormat> NewLibsvmFormat(const LibsvmOptions& options);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_LIBSVM_H_
