#ifndef KERNELS_CORE_TEXT_COLUMNS_ROUNDING_WATCH_H_
#define KERNELS_CORE_TEXT_COLUMNS_ROUNDING_WATCH_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include "kernels/core/text/columns/column.h"

namespace tfext::text {

// Warns once if a float32 output has changed an integer, as happens to ids and times above 2^24.
// All readers of a spec share one.
class RoundingWatch {
 public:
  explicit RoundingWatch(std::string output) : output_(std::move(output)) {}

  // `values` are what was made of `cells`.
  void Check(const CellRows& cells, const float* values, const CellStyle& style);

  // For an integer that never was text.
  void Check(int64_t number, Reporter* reporter);

 private:
  const std::string output_;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_ROUNDING_WATCH_H_
