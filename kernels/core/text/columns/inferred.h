#ifndef KERNELS_CORE_TEXT_COLUMNS_INFERRED_H_
#define KERNELS_CORE_TEXT_COLUMNS_INFERRED_H_

#include "kernels/core/text/columns/column.h"

namespace tfext::text {

// For a spec that was inferred from a table's first rows: makes the fault of each cell end with a
// spec that would read it. `source` is as Python prints it.
void AdviseOnFaults(const std::string& source, const std::string& kind, ColumnSpec* column);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_INFERRED_H_
