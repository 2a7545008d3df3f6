// The options of sources that read in blocks, and the order in which they do. Checkpoints hold only
// a position in that order, so it must never change.

#ifndef KERNELS_CORE_ENGINE_BLOCK_ORDER_H_
#define KERNELS_CORE_ENGINE_BLOCK_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/batch/output_spec.h"
#include "kernels/core/engine/settings.h"

namespace tfext::engine {

struct BlockOptions {
  static constexpr int64_t kDefaultShuffleBytes = int64_t{1} << 28U;

  BlockOptions() = default;
  // Reads `shuffle_bytes` and `shard_by`.
  BlockOptions(Options& options, const Settings& settings);

  // How much a reader gives at a time.
  size_t step_bytes() const;
  // The size of a block, for files of `total` bytes together that can be cut anywhere.
  uint64_t RangeBytes(uint64_t total, bool remote) const;

  // For Dataset::OrderDescription(). Empty for the defaults.
  std::string Description() const;

  bool shuffle = false;
  int64_t seed = 0;
  int64_t shuffle_bytes = kDefaultShuffleBytes;
  // Whether shards get whole blocks, and not rows in turn.
  bool deals_blocks = false;
  // Set by the format. A batch then counts groups, and ends with the output GroupSplitsOutput().
  bool grouped = false;
};

batch::OutputSpec GroupSplitsOutput();

// SplitMix64. The standard library's shuffle differs between its versions.
class Random {
 public:
  Random(std::initializer_list<int64_t> seeds) {
    for (const int64_t seed : seeds) state_ = Next() + static_cast<uint64_t>(seed);
  }

  uint64_t Next() {
    uint64_t x = state_ += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30U) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27U) * 0x94d049bb133111ebU;
    return x ^ x >> 31U;
  }

  template <typename T>
  void Shuffle(T* items, size_t count) {
    for (; count > 1; --count) {
      std::swap(items[count - 1], items[static_cast<size_t>(__uint128_t{Next()} * count >> 64U)]);
    }
  }

 private:
  uint64_t state_ = 0;
};

// A random order of [0, count) in which any `strata` neighbours come from all over that range. So
// even a few blocks of sorted files resemble the whole.
std::vector<size_t> SpreadOrder(size_t count, size_t strata, Random random);

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_BLOCK_ORDER_H_
