#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_TRACKER_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_TRACKER_H_

#include <cstdint>
#include <memory>

#include "kernels/core/capture/decode/excerpt.h"
#include "kernels/core/capture/flows/flow_fields.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

struct FlowOptions {
  uint64_t idle_timeout_ns = 0;
  uint64_t active_timeout_ns = 0;
  size_t max_flows = 1;
  size_t first_packets = 0;
  Excerpt first_bytes;
  std::vector<FlowField> fields;
};

// Counts every IP packet in exactly one bidirectional flow. A shard has the flows whose key hashes
// to it.
std::unique_ptr<Tracker> NewFlowTracker(const FlowOptions& options, Tunnels tunnels,
                                        engine::Shard shard);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_TRACKER_H_
