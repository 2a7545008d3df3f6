#include "kernels/core/capture/flows/flow_dataset.h"

#include <algorithm>

#include "kernels/core/capture/flows/detailed_tracker.h"
#include "kernels/core/capture/timeline/timeline_dataset.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

constexpr int64_t kMaxFirstPackets = int64_t{1} << 20U;
// Of one flow, in all.
constexpr size_t kMaxFirstBytes = size_t{1} << 24U;

std::vector<FlowField> AllFields(const FlowOptions& flows, const DetailOptions& details) {
  const size_t packets = flows.first_packets;
  const size_t bytes = flows.first_bytes.length();
  std::vector<FlowField> fields = details.is_cic ? CicFields() : NfstreamFields();
  for (const auto& more : {FirstPacketFields(packets, bytes),
                           DetailFields(packets, bytes, details.first_headers.length())}) {
    fields.insert(fields.end(), more.begin(), more.end());
  }
  if (details.selection.has_labels) fields.push_back(LabelField());
  return fields;
}

class FlowDataset final : public TimelineDataset {
 public:
  explicit FlowDataset(Options& options) : TimelineDataset("FlowDataset", options) {
    flows_.idle_timeout_ns = options.Timeout("idle_timeout");
    flows_.active_timeout_ns = options.Timeout("active_timeout");
    flows_.max_flows = options.Integer("max_flows", {1});
    flows_.first_packets = options.Integer("first_packets", {0, kMaxFirstPackets});
    flows_.first_bytes = Excerpt(ReadExcerptLength(options, "first_bytes"), options);
    details_.first_headers =
        flows_.first_bytes.OfHeaders(ReadExcerptLength(options, "first_headers"));
    details_.is_cic = options.Choice("profile", {"nfstream", "cicflowmeter"}) == 1;
    details_.tcp_end = options.Flag("tcp_end");
    if (details_.is_cic && details_.tcp_end) {
      options.Fail(R"(profile="cicflowmeter" ends TCP flows in its own way, so leave out tcp_end)");
    }
    details_.emit_after = options.OptionalInteger("emit_after", {1, INT32_MAX}).value_or(0);
    details_.selection = Selection(options);
    flows_.fields = batch::ChooseFields(options, AllFields(flows_, details_));

    details_.first_lengths = Wants({"first_lengths"});
    details_.names = {Wants({"server_name", "alpn", "ja3", "ja4"}), Wants({"ja3"}), Wants({"ja4"}),
                      Wants({"dns_name"})};
    if (details_.names.hello || Wants({"community_id"})) {
      options.Check(crypto::Require("reading ClientHellos or Community IDs"));
    }
    is_detailed_ =
        details_.is_cic || details_.tcp_end || details_.emit_after > 0 || details_.names.hello ||
        details_.selection.has_subset || details_.selection.has_labels ||
        Wants({"first_headers", "first_lengths", "dns_name", "file_index", "community_id"});
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return batch::SpecsOf(flows_.fields, single);
  }

 private:
  size_t ReadExcerptLength(Options& options, const char* name) const {
    const size_t length = options.Integer(name, {0});
    if (length == 0) return 0;
    if (flows_.first_packets == 0) {
      options.Fail(name, " needs first_packets, which says of how many packets");
    } else if (length > kMaxFirstBytes / flows_.first_packets) {
      options.Fail("first_packets times ", name, " may be ", kMaxFirstBytes, " at most");
    }
    return length;
  }

  bool Wants(const Options::Names& names) const {
    return std::any_of(flows_.fields.begin(), flows_.fields.end(), [&](const FlowField& field) {
      return std::count(names.begin(), names.end(), field.spec.name) > 0;
    });
  }

  Status Opened() override {
    TFEXT_RETURN_IF_ERROR(details_.selection.CheckFiles(paths().size()));
    return TimelineDataset::Opened();
  }

  std::unique_ptr<Tracker> NewTracker(const engine::SourceContext& context) const override {
    return is_detailed_ ? NewDetailedTracker(flows_, details_, capture().tunnels, context)
                        : NewFlowTracker(flows_, capture().tunnels, context.shard);
  }

  std::string TrackerDescription() const override {
    std::string text =
        Cat(" ", flows_.idle_timeout_ns, " ", flows_.active_timeout_ns, " ", flows_.max_flows, " ",
            flows_.first_packets, " ", flows_.first_bytes.Description());
    if (!is_detailed_) return text;
    // The number is the version of the detailed tracker's state.
    const WantedNames& names = details_.names;
    return Cat(text, " detailed 1 ", details_.is_cic, details_.tcp_end, details_.first_lengths,
               names.hello, names.ja3, names.ja4, names.dns, " ", details_.emit_after, " ",
               details_.first_headers.length(), details_.selection.description);
  }

  FlowOptions flows_;
  DetailOptions details_;
  bool is_detailed_ = false;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewFlowDataset(Options& options) {
  return std::make_unique<FlowDataset>(options);
}

std::vector<std::string> FlowColumns(bool is_cic) {
  std::vector<std::string> names;
  for (const FlowField& field : is_cic ? CicFields() : NfstreamFields()) {
    names.push_back(field.spec.name);
  }
  return names;
}

}  // namespace tfext::capture
