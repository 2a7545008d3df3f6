#ifndef KERNELS_CORE_TEXT_TABLE_H_
#define KERNELS_CORE_TEXT_TABLE_H_

#include <memory>

#include "kernels/core/text/table_options.h"
#include "kernels/core/text/text_format.h"

namespace tfext {

// Delimited files. `options` has passed its Check(), and must outlive the format.
std::unique_ptr<TextFormat> NewTableFormat(const TableOptions& options);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_TABLE_H_
