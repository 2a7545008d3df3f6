// Works out how a file writes its table.

#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_HEAD_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_HEAD_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/text/input/row_cutter.h"
#include "kernels/core/text/table/table_options.h"

namespace tfext::text {

struct TableHead {
  Dialect dialect;
  // Cells in a row. 0 if the file has no row.
  size_t width = 0;
  // Whether each row has a cell before those, which is not read.
  bool has_row_names = false;
  // The empty cells that trailing delimiters add behind them, to most rows or only to the header.
  size_t spare_cells = 0;
  bool rows_have_spare_cells = false;
  // Whether parse_rows has given all this, and no file.
  bool is_given = false;
  // Whether cells behind those are passed over, whatever they hold.
  bool allows_more_cells = false;
  // Empty without a header.
  std::vector<std::string> names;
  // For each output, where its sources are.
  std::vector<std::vector<size_t>> positions;
  // A doubt that the user should hear of.
  std::string notice;
};

// Sets the head's positions by its names. `unnamed` gives the failure for a name that it lacks.
Status LocateColumns(const TableOptions& options, TableHead* head,
                     const std::function<Status(const std::string& name)>& unnamed);

// Reads what precedes the data, and gives the cutter the dialect.
Status ReadTableHead(const TableOptions& options, RowCutter* cutter, TableHead* head);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_HEAD_H_
