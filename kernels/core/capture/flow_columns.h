// The columns of flows, with NFStream's names and meanings.

#ifndef KERNELS_CORE_CAPTURE_FLOW_COLUMNS_H_
#define KERNELS_CORE_CAPTURE_FLOW_COLUMNS_H_

#include <deque>
#include <string_view>
#include <utility>

#include "kernels/core/capture/columns.h"
#include "kernels/core/capture/flow.h"

namespace tfext {

using FinishedFlows = std::deque<std::pair<FlowKey, Flow>>;

Status EmitFlowColumn(std::string_view name, const FinishedFlows& flows, size_t first_packets,
                      size_t first_bytes, Columns* columns);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_FLOW_COLUMNS_H_
