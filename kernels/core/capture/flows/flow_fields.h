// The columns of flows, with NFStream's names and meanings.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_FIELDS_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_FIELDS_H_

#include <deque>
#include <string_view>
#include <utility>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/flows/flow.h"

namespace tfext::capture {

using FinishedFlows = std::deque<std::pair<FlowKey, Flow>>;

using FlowField = batch::Field<FinishedFlows>;

// Every field that a flow has under these options.
std::vector<FlowField> FlowFields(size_t first_packets, size_t first_bytes);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_FIELDS_H_
