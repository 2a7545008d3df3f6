// What the user says about a table.

#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_OPTIONS_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/base/reporter.h"
#include "kernels/core/base/status.h"
#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/input/dialect.h"

namespace tfext::text {

constexpr size_t kMaxColumns = size_t{1} << 22U;

// Reads the options `decimal`, `thousands` and `missing`.
NumberStyle ReadNumberStyle(Options& options);

struct TableOptions {
  // Reads the options of TableDataset that describe the table.
  explicit TableOptions(Options& options);

  // Whether every cell of a row can be empty.
  bool AcceptsEmptyRow() const;

  // How a file with that delimiter writes its rows. Unless the user has said, padding is stripped.
  Dialect DialectWith(char delimiter) const;

  CellStyle cell_style() const { return {numbers, vectors, reporter}; }

  std::vector<ColumnSpec> columns;
  // What is not given is detected.
  std::optional<char> delimiter;
  std::optional<bool> strip;
  std::optional<bool> keep_blank_rows;
  std::optional<bool> row_names;
  // Whether the delimiter is any run of spaces and tabs.
  bool aligned = false;
  bool header = false;
  // Whether to pass over titles by their look, since no name is known yet.
  bool finds_header = false;
  int64_t skip_lines = 0;
  std::optional<char> quote = '"';
  std::optional<char> escape;
  std::string comment;
  NumberStyle numbers;
  bool checks_utf8 = true;
  Vectors vectors = BestVectors();
  // Takes the columns' warnings, unless it is null.
  Reporter* reporter = nullptr;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_OPTIONS_H_
