#include "kernels/core/text/table/header_echo.h"

#include <algorithm>
#include <utility>

#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/unicode.h"
#include "kernels/core/text/table/cells.h"

namespace tfext::text {
namespace {

size_t Lower(char c) { return static_cast<uint8_t>(c) | 0x20U; }

// Stops once the sum is above `most`.
uint64_t SumOfLetters(std::string_view text, uint64_t most = UINT64_MAX) {
  uint64_t sum = 0;
  for (size_t i = 0; i < text.size() && sum <= most; ++i) {
    const size_t letter = Lower(text[i]);
    sum += letter >= 'a' && letter <= 'z' ? letter : 0;
  }
  return sum;
}

std::vector<std::u32string> FoldedNames(const std::vector<std::string>& cells) {
  std::vector<std::u32string> names;
  names.reserve(cells.size());
  for (const std::string& cell : cells) names.push_back(Folded(Unpadded(cell)));
  while (!names.empty() && names.back().empty()) names.pop_back();
  return names;
}

}  // namespace

HeaderEcho::HeaderEcho(Dialect dialect, const std::vector<std::string>& names)
    : dialect_(std::move(dialect)) {
  // pandas names columns 0, 1, 2, and a row may well hold the same numbers.
  if (std::all_of(names.begin(), names.end(), [](const std::string& name) {
        double number = 0;
        return name.empty() || ParseNumber(Unpadded(name), &number) == NumberError::kNone;
      })) {
    return;
  }
  names_ = FoldedNames(names);
  for (const std::string& padded : names) {
    const std::string_view name = Unpadded(padded);
    sum_ += SumOfLetters(name);
    if (name.size() > 1) starts_.set(Lower(name[0]) << 8U | Lower(name[1]));
    for (size_t next = 0; name.size() == 1 && next < 256; ++next) {
      starts_.set(Lower(name[0]) << 8U | next);
    }
  }
}

HeaderEcho::Match HeaderEcho::Of(std::string_view row) const {
  if (names_.empty()) return Match::kNone;
  if (StartsWith(row, "\xef\xbb\xbf")) row.remove_prefix(3);
  size_t at = 0;
  while (at < row.size() && (row[at] == dialect_.quote || dialect_.IsDelimiter(row[at]) ||
                             dialect_.IsBlank(row[at]))) {
    ++at;
  }
  if (at == row.size() ||
      !starts_[Lower(row[at]) << 8U | (at + 1 < row.size() ? Lower(row[at + 1]) : 0)] ||
      SumOfLetters(row, sum_) != sum_) {
    return Match::kNone;
  }
  std::vector<std::u32string> found = FoldedNames(CellsOf(dialect_, row));
  if (found == names_) return Match::kSame;
  std::vector<std::u32string> names = names_;
  std::sort(names.begin(), names.end());
  std::sort(found.begin(), found.end());
  return found == names ? Match::kReordered : Match::kNone;
}

}  // namespace tfext::text
