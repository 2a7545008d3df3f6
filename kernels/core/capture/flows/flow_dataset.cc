#include "kernels/core/capture/flows/flow_dataset.h"

#include "kernels/core/capture/flows/flow_tracker.h"
#include "kernels/core/capture/timeline/timeline_dataset.h"

namespace tfext::capture {
namespace {

constexpr int64_t kMaxFirstPackets = int64_t{1} << 20U;
// Of one flow, in all.
constexpr size_t kMaxFirstBytes = size_t{1} << 24U;

class FlowDataset final : public TimelineDataset {
 public:
  explicit FlowDataset(Options& options) : TimelineDataset("FlowDataset", options) {
    flows_.idle_timeout_ns = options.Timeout("idle_timeout");
    flows_.active_timeout_ns = options.Timeout("active_timeout");
    flows_.max_flows = options.Integer("max_flows", {1});
    flows_.first_packets = options.Integer("first_packets", {0, kMaxFirstPackets});
    const size_t first_bytes = options.Integer("first_bytes", {0});
    if (first_bytes > 0 && flows_.first_packets == 0) {
      options.Fail("first_bytes needs first_packets, which says of how many packets");
    } else if (first_bytes > 0 && first_bytes > kMaxFirstBytes / flows_.first_packets) {
      options.Fail("first_packets times first_bytes may be ", kMaxFirstBytes, " at most");
    }
    flows_.first_bytes = Excerpt(first_bytes, options);
    flows_.fields = batch::ChooseFields(options, FlowFields(flows_.first_packets, first_bytes));
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return batch::SpecsOf(flows_.fields, single);
  }

 private:
  std::unique_ptr<Tracker> NewTracker(const engine::SourceContext& context) const override {
    return NewFlowTracker(flows_, capture().tunnels, context.shard);
  }

  std::string TrackerDescription() const override {
    return Cat(" ", flows_.idle_timeout_ns, " ", flows_.active_timeout_ns, " ", flows_.max_flows,
               " ", flows_.first_packets, " ", flows_.first_bytes.Description());
  }

  FlowOptions flows_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewFlowDataset(Options& options) {
  return std::make_unique<FlowDataset>(options);
}

}  // namespace tfext::capture
