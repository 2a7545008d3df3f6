// Dates and times as text.

#ifndef KERNELS_CORE_TEXT_COLUMNS_TIME_CELLS_H_
#define KERNELS_CORE_TEXT_COLUMNS_TIME_CELLS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"

namespace tfext::text {

struct Instant {
  // Since 1970, rounded down.
  int64_t seconds = 0;
  int64_t nanoseconds = 0;
};

// Reads ISO 8601, as 2026-03-04, 2026-03-04 05:06:07.5+01:00 or 20260304T050607Z. Slashes may stand
// for hyphens, since a year at the front leaves no doubt. A time without an offset is in UTC.
std::optional<Instant> ReadIsoTime(std::string_view text);

// A format of strptime, with Python's %f. Names of months and days are English in every locale.
class TimeFormat {
 public:
  explicit TimeFormat(std::string format) : format_(std::move(format)) {}

  // Refuses directives that strptime lacks, or reads without using.
  Status Check() const;
  std::optional<Instant> Read(std::string_view text) const;

  const std::string& text() const { return format_; }

 private:
  std::string format_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_TIME_CELLS_H_
