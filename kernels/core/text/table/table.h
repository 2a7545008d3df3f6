#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_H_

#include <memory>

#include "kernels/core/text/input/text_format.h"
#include "kernels/core/text/table/table_options.h"

namespace tfext::text {

// Delimited files. `options` must outlive the format.
std::unique_ptr<TextFormat> NewTableFormat(const TableOptions& options);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_H_
