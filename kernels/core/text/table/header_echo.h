#ifndef KERNELS_CORE_TEXT_TABLE_HEADER_ECHO_H_
#define KERNELS_CORE_TEXT_TABLE_HEADER_ECHO_H_

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/text/input/dialect.h"

namespace tfext::text {

// Recognises the header when it comes again, as it does in files that were joined or appended to.
// Quotes, padding, letter case and a byte-order mark may differ.
class HeaderEcho {
 public:
  enum class Match { kNone, kSame, kReordered };

  // Recognises nothing.
  HeaderEcho() = default;
  HeaderEcho(Dialect dialect, const std::vector<std::string>& names);

  Match Of(std::string_view row) const;

 private:
  Dialect dialect_;
  std::vector<std::u32string> names_;
  // Every row is asked about, so two cheap tests come first. One is of how the names start, and
  // the other of the sum of their letters.
  std::bitset<1U << 16U> starts_;
  uint64_t sum_ = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_HEADER_ECHO_H_
