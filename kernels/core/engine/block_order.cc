#include "kernels/core/engine/block_order.h"

#include <algorithm>
#include <numeric>

namespace tfext::engine {
namespace {

constexpr uint64_t kMiB = uint64_t{1} << 20U;

}  // namespace

BlockOptions::BlockOptions(Options& options, const Settings& settings)
    : shuffle(settings.shuffle),
      seed(settings.seed),
      shuffle_bytes(options.Integer("shuffle_bytes", {1}, kDefaultShuffleBytes)),
      deals_blocks(options.Choice("shard_by", {"row", "block"}) == 1 || shuffle) {}

size_t BlockOptions::step_bytes() const {
  constexpr uint64_t kStepsInWindow = 256;
  return shuffle ? std::clamp<uint64_t>(shuffle_bytes / kStepsInWindow, 1024, kMiB) : 4 * kMiB;
}

uint64_t BlockOptions::RangeBytes(uint64_t total, bool remote) const {
  // Enough blocks for even shards, and few enough for a list of them.
  constexpr uint64_t kFewestBlocks = 128;
  constexpr uint64_t kMostBlocks = uint64_t{1} << 20U;
  constexpr uint64_t kSmallest = 256;
  const uint64_t wanted = step_bytes() * (remote ? 4 : 1);
  return std::max({std::min(wanted, total / kFewestBlocks), total / kMostBlocks, kSmallest});
}

std::string BlockOptions::Description() const {
  return Cat(shuffle ? Cat(" shuffle_bytes ", shuffle_bytes) : "", deals_blocks ? " blocks" : "");
}

batch::OutputSpec GroupSplitsOutput() { return {"group_splits", batch::Type::kInt64, {}}; }

std::vector<size_t> SpreadOrder(size_t count, size_t strata, Random random) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  // Each stratum's members, in random order, are spaced evenly over the epoch with some jitter.
  std::vector<std::pair<uint64_t, size_t>> timed;
  timed.reserve(count);
  for (size_t stratum = 0; stratum < strata; ++stratum) {
    const size_t first = count * stratum / strata;
    const size_t size = count * (stratum + 1) / strata - first;
    random.Shuffle(order.data() + first, size);
    for (size_t i = 0; i < size; ++i) {
      timed.emplace_back((i << 32U | random.Next() >> 32U) / size, order[first + i]);
    }
  }
  std::sort(timed.begin(), timed.end());
  for (size_t i = 0; i < count; ++i) order[i] = timed[i].second;
  return order;
}

}  // namespace tfext::engine
