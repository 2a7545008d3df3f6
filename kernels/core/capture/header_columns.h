// The decoded fields of packets, by their public names.

#ifndef KERNELS_CORE_CAPTURE_HEADER_COLUMNS_H_
#define KERNELS_CORE_CAPTURE_HEADER_COLUMNS_H_

#include <string_view>

#include "kernels/core/capture/columns.h"
#include "kernels/core/capture/headers.h"

namespace tfext {

// Adds one field of `rows`, which has columns->rows() elements.
using HeaderColumn = Status (*)(const Headers* rows, Columns* columns);

// Null if there is no such field.
HeaderColumn FindHeaderColumn(std::string_view name);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_HEADER_COLUMNS_H_
