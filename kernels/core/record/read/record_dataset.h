#ifndef KERNELS_CORE_RECORD_READ_RECORD_DATASET_H_
#define KERNELS_CORE_RECORD_READ_RECORD_DATASET_H_

#include <memory>

#include "kernels/core/engine/dataset.h"

namespace tfext::record {

// RecordDataset, its gather, and parse_records: a row for each Example.
std::unique_ptr<engine::Dataset> NewRecordDataset(Options& options);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_DATASET_H_
