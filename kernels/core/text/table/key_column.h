#ifndef KERNELS_CORE_TEXT_TABLE_KEY_COLUMN_H_
#define KERNELS_CORE_TEXT_TABLE_KEY_COLUMN_H_

#include <cstddef>
#include <optional>

#include "kernels/core/text/table/table_options.h"

namespace tfext::text {

// Reads an option that names a column, such as `group_by`. Unless it is None, this adds a spec that
// gives KeyOf() each cell to the table's, and returns its position among them.
std::optional<size_t> AddKeyColumn(Options& options, const char* name, TableOptions* table);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_KEY_COLUMN_H_
