#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_DATASET_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_DATASET_H_

#include <memory>

#include "kernels/core/engine/dataset.h"

namespace tfext::text {

// TableDataset: a row for each row of delimited files.
std::unique_ptr<engine::Dataset> NewTableDataset(Options& options);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_DATASET_H_
