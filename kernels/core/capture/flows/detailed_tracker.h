#ifndef KERNELS_CORE_CAPTURE_FLOWS_DETAILED_TRACKER_H_
#define KERNELS_CORE_CAPTURE_FLOWS_DETAILED_TRACKER_H_

#include <cstdint>
#include <memory>

#include "kernels/core/capture/flows/flow_tracker.h"
#include "kernels/core/capture/flows/name_reader.h"
#include "kernels/core/capture/packets/selection.h"

namespace tfext::capture {

struct DetailOptions {
  bool is_cic = false;
  bool tcp_end = false;
  // 0 for never.
  uint32_t emit_after = 0;
  Excerpt first_headers;
  bool first_lengths = false;
  WantedNames names;
  Selection selection;
};

// Makes the same flows as NewFlowTracker(), and can do all that `details` says. That tracker is
// quicker, because it puts packets off and keeps nothing but their sizes, times and flags.
// `details` must outlive the tracker.
std::unique_ptr<Tracker> NewDetailedTracker(const FlowOptions& options,
                                            const DetailOptions& details, Tunnels tunnels,
                                            const engine::SourceContext& context);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_DETAILED_TRACKER_H_
