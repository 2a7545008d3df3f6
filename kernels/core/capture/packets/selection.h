// Labels and subsets, which mean the same for packets and for flows.

#ifndef KERNELS_CORE_CAPTURE_PACKETS_SELECTION_H_
#define KERNELS_CORE_CAPTURE_PACKETS_SELECTION_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/capture/packets/flow_key.h"
#include "kernels/core/engine/source.h"

namespace tfext::capture {

// tfe.LabelRule, as Python has checked and normalised it.
struct LabelRule {
  struct End {
    bool Fits(const FlowKey& key, unsigned side) const;

    // 0 for any address.
    uint32_t ip_version = 0;
    IpAddress first{};
    IpAddress last{};
    std::optional<int64_t> port;
  };

  explicit LabelRule(Options& options);

  // In either direction.
  bool Fits(const FlowKey& key, int64_t time) const;

  std::string text;
  int32_t label;
  std::array<End, 2> ends;
  std::optional<int64_t> protocol;
  std::optional<int64_t> start_ns;
  std::optional<int64_t> end_ns;
};

// Reads the options `subset_by`, `file_labels` and `label_rules`.
struct Selection {
  enum class By { kFlow, kHosts, kFile };

  Selection() = default;
  explicit Selection(Options& options);

  Status CheckFiles(size_t count) const;

  By by = By::kFlow;
  bool has_subset = false;
  bool has_labels = false;
  // For each file, or empty.
  std::vector<int32_t> file_labels;
  std::vector<LabelRule> rules;
  // For Dataset::OrderChecksum(). Empty without labels and subsets.
  std::string description;
};

// Applies a selection during one pass.
class Selector {
 public:
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.used_);
  }

  // `selection` must outlive the selector.
  Selector(const Selection& selection, const engine::SourceContext& context);

  // Whether the subset, or the label, depends on more than the file.
  bool draws_keys() const { return selection_.has_subset && selection_.by != Selection::By::kFile; }
  bool has_rules() const { return !selection_.rules.empty(); }

  // Whether the subset has a packet of this key and file.
  bool Holds(const FlowKey& key, int32_t file) const {
    return !selection_.has_subset || Draws(key, file);
  }

  // -1 if no rule fits.
  int32_t LabelOf(const FlowKey& key, int64_t time, int32_t file);

  // For what another subset or shard has: a rule that fits it is no mistake.
  void PassOver(const FlowKey& key, int64_t time) {
    if (used_.size() < selection_.rules.size()) LabelOf(key, time, 0);
  }

  // Files of different groups have no flow in common.
  uint32_t GroupOf(int32_t file) const;

  // At the end of the input.
  void WarnOfUnusedRules();

 private:
  bool Draws(const FlowKey& key, int32_t file) const;
  bool Use(uint32_t rule);

  const Selection& selection_;
  engine::Subset subset_;
  std::vector<double> file_draws_;
  Reporter* reporter_;
  // The rules that have given a label or been warned of, sorted.
  std::vector<uint32_t> used_;
};

// Replaces each directory among `names`, or matched by one, by those in its tree that hold data.
Status SearchSubfolders(const io::FileSystem& files, std::vector<std::string>* names);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_SELECTION_H_
