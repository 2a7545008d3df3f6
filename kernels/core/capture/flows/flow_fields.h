// The columns of flows.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_FIELDS_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_FIELDS_H_

#include <deque>
#include <string>
#include <utility>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/flows/flow.h"

namespace tfext::capture {

using FinishedFlows = std::deque<std::pair<FlowKey, Flow>>;

using FlowField = batch::Field<FinishedFlows>;

// The two profiles, each with the names and meanings of the other program.
std::vector<FlowField> NfstreamFields();
std::vector<FlowField> CicFields();

// What either profile has besides, under these options.
std::vector<FlowField> FirstPacketFields(size_t first_packets, size_t first_bytes);
std::vector<FlowField> DetailFields(size_t first_packets, size_t first_bytes, size_t first_headers);
FlowField LabelField();

// A string that is made when the batch is.
FlowField ComputedText(std::string name, std::string (*compute)(const FlowField::Row&));

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_FIELDS_H_
