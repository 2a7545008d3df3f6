#ifndef KERNELS_CORE_TEXT_LIBSVM_LIBSVM_DATASET_H_
#define KERNELS_CORE_TEXT_LIBSVM_LIBSVM_DATASET_H_

#include <memory>

#include "kernels/core/engine/dataset.h"

namespace tfext::text {

// LibsvmDataset and parse_libsvm: a row for each line.
std::unique_ptr<engine::Dataset> NewLibsvmDataset(Options& options);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_LIBSVM_LIBSVM_DATASET_H_
