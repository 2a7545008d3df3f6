#include "kernels/core/text/table/sample.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernels/core/text/table/cells.h"

namespace tfext::text {
namespace {

bool IsEmpty(const std::string& cell) { return Unpadded(cell).empty(); }

bool IsNearlyAll(size_t some, size_t all) { return some > 0 && all - some <= all / 10; }

}  // namespace

std::vector<std::string> Sample::cells(size_t row) const {
  return CellsOf(dialect, rows[row].text);
}

size_t Sample::UsualWidth(size_t first) const {
  std::map<size_t, size_t> counts;
  for (size_t i = first; i < rows.size(); ++i) counts[rows[i].width] += rows[i].width > 0 ? 1 : 0;
  size_t usual = 0;
  for (size_t i = first; i < rows.size(); ++i) {
    if (counts[rows[i].width] > counts[usual]) usual = rows[i].width;
  }
  return std::max<size_t>(usual, 1);
}

bool Sample::IsRegular() const {
  return std::all_of(rows.begin(), rows.end(),
                     [this](const Row& row) { return row.width == rows[0].width; });
}

size_t Sample::CountTitles() const {
  const size_t usual = UsualWidth();
  for (size_t row = 0; usual > 1 && row < rows.size(); ++row) {
    const std::vector<std::string> all = cells(row);
    const bool has_one = all.empty() || std::all_of(all.begin() + 1, all.end(), IsEmpty);
    // With one cell too few, it may be a header above row names.
    if (!has_one && (all.size() + 1 >= usual || HasTrailingDelimiters(row))) return row;
  }
  return 0;
}

bool Sample::IsPadded(size_t first) const {
  size_t spaces = 0;
  size_t padded_rows = 0;
  size_t tight_rows = 0;
  for (size_t i = first; i < rows.size(); ++i) {
    const std::string& text = rows[i].text;
    const size_t before = spaces;
    bool quoted = false;
    bool tight = false;
    for (size_t at = 0; !tight && at + 1 < text.size(); ++at) {
      if (text[at] == dialect.quote) quoted = !quoted;
      if (quoted || text[at] != dialect.delimiter || text[at + 1] == dialect.quote) continue;
      tight = !dialect.IsBlank(text[at + 1]);
      spaces += tight ? 0 : 1;
    }
    tight_rows += tight ? 1 : 0;
    padded_rows += !tight && spaces > before ? 1 : 0;
  }
  return spaces >= 2 && IsNearlyAll(padded_rows, padded_rows + tight_rows);
}

bool Sample::HasTrailingDelimiters(size_t header) const {
  const size_t usual = UsualWidth(header + 1);
  if (usual <= rows[header].width) return false;
  size_t wide = 0;
  size_t trailing = 0;
  for (size_t i = header + 1; i < rows.size(); ++i) {
    if (rows[i].width != usual) continue;
    const std::vector<std::string> all = cells(i);
    ++wide;
    trailing +=
        std::all_of(all.begin() + static_cast<ptrdiff_t>(rows[header].width), all.end(), IsEmpty);
  }
  return IsNearlyAll(trailing, wide);
}

bool Sample::HasRowNames(size_t header) const {
  const size_t usual = UsualWidth(header + 1);
  if (usual != rows[header].width + 1 || rows[header].text[0] != dialect.quote) return false;
  size_t wide = 0;
  std::set<std::string> names;
  for (size_t i = header + 1; i < rows.size(); ++i) {
    if (rows[i].width != usual) continue;
    ++wide;
    if (rows[i].text[0] == dialect.quote) names.insert(cells(i)[0]);
  }
  return IsNearlyAll(names.size(), wide);
}

}  // namespace tfext::text
