// A crash or a bad disk leaves runs of zeros in a file. They may have replaced any number of line
// ends, and what is left around them can look like one good row.

#ifndef KERNELS_CORE_TEXT_SCAN_ZEROED_H_
#define KERNELS_CORE_TEXT_SCAN_ZEROED_H_

#include <algorithm>
#include <string_view>

#include "kernels/core/base/status.h"

namespace tfext::text {

// A single NUL cannot hide a row, and may be meant.
inline size_t FindZeroed(std::string_view text) { return text.find({"\0\0", 2}); }
inline bool IsZeroed(std::string_view text) { return FindZeroed(text) != std::string_view::npos; }

// The fault of a row that IsZeroed().
inline Status ZeroedRow(std::string_view row) {
  const size_t first = FindZeroed(row);
  const size_t end = std::min(row.find_first_not_of('\0', first), row.size());
  return InvalidArgument("byte ", first, ": a run of ", end - first,
                         " NUL bytes, which may have replaced several rows");
}

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_ZEROED_H_
