// Numbers as people and spreadsheets write them.

#ifndef KERNELS_CORE_TEXT_NUMBER_CELLS_H_
#define KERNELS_CORE_TEXT_NUMBER_CELLS_H_

#include <cstdint>
#include <string_view>

#include "kernels/core/base/status.h"
#include "kernels/core/text/table_options.h"

namespace tfext {

// Reads a cell, or gives `*fallback`, if there is one, for a missing value. T is any that
// ParseNumber() takes. A message names the argument that would make sense of the cell.
template <typename T>
Status ReadNumberCell(std::string_view cell, const NumberStyle& style, const T* fallback, T* value);

Status ReadHexCell(std::string_view cell, const NumberStyle& style, const uint64_t* fallback,
                   uint64_t* value);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_NUMBER_CELLS_H_
