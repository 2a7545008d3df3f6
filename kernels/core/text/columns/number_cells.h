// Numbers as people and spreadsheets write them.

#ifndef KERNELS_CORE_TEXT_COLUMNS_NUMBER_CELLS_H_
#define KERNELS_CORE_TEXT_COLUMNS_NUMBER_CELLS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"

namespace tfext::text {

struct NumberStyle {
  // Whether the fast paths read a number as this style does.
  bool is_plain() const { return decimal.value_or('.') == '.' && thousands != '.'; }

  // Whether a cell without padding is empty, or one of the words for no value.
  bool IsMissing(std::string_view cell) const;

  // A point, if the user has not said.
  std::optional<char> decimal;
  std::optional<char> thousands;
  // Cells that count as empty, in any letter case.
  std::vector<std::string> missing;
};

// The fault of a missing cell in a column without a default.
Status LacksDefault(std::string_view cell);

// Reads true, t, yes, y and 1, and their opposites, in any letter case.
std::optional<bool> TruthOf(std::string_view cell);

// Reads a cell, or gives `*fallback`, if there is one, for a missing value. T is any that
// ParseNumber() takes. A message names the argument that would make sense of the cell.
template <typename T>
Status ReadNumberCell(std::string_view cell, const NumberStyle& style, const T* fallback, T* value);

Status ReadHexCell(std::string_view cell, const NumberStyle& style, const uint64_t* fallback,
                   uint64_t* value);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_NUMBER_CELLS_H_
