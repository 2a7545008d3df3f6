#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_PARSER_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_PARSER_H_

#include <memory>

#include "kernels/core/text/input/text_format.h"
#include "kernels/core/text/table/table_head.h"

namespace tfext::text {

// Splits rows into cells, and hands those to the columns. Both arguments must outlive it.
std::unique_ptr<RowsParser> NewTableParser(const TableOptions& options, const TableHead& head);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_PARSER_H_
