#ifndef KERNELS_CORE_ENGINE_SUBSET_H_
#define KERNELS_CORE_ENGINE_SUBSET_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/base/options.h"

namespace tfext::engine {

// The option `subset`: a stretch of [0, 1). Each row has a draw in that range, which depends on
// nothing but the row's key or place. So stretches that do not overlap share no row, whatever the
// shuffle, shards and batches. Users' splits depend on the draws, so they must never change.
class Subset {
 public:
  Subset() = default;
  explicit Subset(Options& options);

  bool is_whole() const { return begin_ == 0 && end_ == 1; }

  // For rows that are drawn together. An integer's key is its decimal text, so that a user falls
  // into the same subset in every format.
  static double DrawOfKey(std::string_view key);
  // For a row that is drawn by itself. `file` is FileKey() of its file, and `row` its place there.
  static double DrawOfRow(uint64_t file, uint64_t row);
  // A file counts by its name without the directory, so that data can move.
  static uint64_t FileKey(const std::string& path);

  bool Holds(double draw) const { return begin_ <= draw && draw < end_; }

  // For Dataset::OrderChecksum(). Empty for the whole.
  std::string Description() const;

 private:
  double begin_ = 0;
  double end_ = 1;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_SUBSET_H_
