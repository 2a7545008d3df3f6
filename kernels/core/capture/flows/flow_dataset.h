#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_DATASET_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_DATASET_H_

#include <memory>
#include <string>
#include <vector>

#include "kernels/core/engine/dataset.h"

namespace tfext::capture {

// FlowDataset: a row for each bidirectional flow.
std::unique_ptr<engine::Dataset> NewFlowDataset(Options& options);

// The names of a profile's columns, in the other program's order.
std::vector<std::string> FlowColumns(bool is_cic);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_DATASET_H_
