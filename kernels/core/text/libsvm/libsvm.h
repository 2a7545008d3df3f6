// Lines of libsvm and libffm: label[:weight] [qid:n] [field:]id:value ... [# comment]

#ifndef KERNELS_CORE_TEXT_LIBSVM_LIBSVM_H_
#define KERNELS_CORE_TEXT_LIBSVM_LIBSVM_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/core/text/input/text_format.h"
#include "kernels/core/text/rows/block.h"
#include "kernels/core/text/sparse/sparse_rows.h"

namespace tfext::text {

struct LibsvmOptions {
  int64_t max_id = kWidestInBatch;
  int64_t index_base = 0;
  bool multilabel = false;
  bool ffm = false;
  Duplicates duplicates = Duplicates::kKeep;
  // Of features, labels and weights: float or double.
  batch::Type type = batch::Type::kFloat32;
  Vectors vectors = BestVectors();
};

// Features, fields (with `ffm`), label, qid and weight.
std::vector<batch::OutputSpec> LibsvmOutputs(const LibsvmOptions& options);

std::unique_ptr<LineParser> NewLibsvmParser(const LibsvmOptions& options);

// For files, in which blank lines and lines with only a comment are not rows.
std::unique_ptr<TextFormat> NewLibsvmFormat(const LibsvmOptions& options);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_LIBSVM_LIBSVM_H_
