// What a spec of tfe.columns is in the core. Each kind has a file here, and a row in column.cc.

#ifndef KERNELS_CORE_TEXT_COLUMNS_COLUMN_H_
#define KERNELS_CORE_TEXT_COLUMNS_COLUMN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/base/reporter.h"
#include "kernels/core/batch/output_spec.h"
#include "kernels/core/text/columns/number_cells.h"
#include "kernels/core/text/rows/block.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// A column of the file.
struct CellSource {
  static constexpr int64_t kByName = -1;

  int64_t position = kByName;
  std::string name;
};

// Some rows of a table, split into cells. Each row has a slot, and each column a position.
class Tile {
 public:
  virtual ~Tile() = default;

  virtual size_t slots() const = 0;
  virtual CellRun Cells(size_t position) const = 0;
  // The cells of several positions row by row, if they lie side by side and that is the quicker
  // way.
  std::optional<CellRows> RowsOf(const std::vector<size_t>& positions, Vectors vectors) const {
    constexpr size_t kFewest = 4;
    if (vectors != kAvx512 || positions.size() < kFewest) return std::nullopt;
    const CellRun first = Cells(positions[0]);
    for (size_t i = 1; i < positions.size(); ++i) {
      if (Cells(positions[i]).starts != first.starts + i) return std::nullopt;
    }
    return CellRows{{first.text, first.starts, 1, positions.size()}, first.stride, first.count};
  }
  // Marks a row as bad. Its first fault is the one reported.
  virtual void Reject(size_t slot, size_t position, const Status& status) = 0;
  // Rejects cells that are not UTF-8. The same word in another encoding would silently be another
  // word, with another hash.
  virtual void CheckEncoding(const std::vector<size_t>& positions) = 0;
};

// Turns cells into one output. Used by one thread at a time.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  // Appends a row to `column` for every slot, even for a rejected one.
  virtual void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) = 0;
};

// What holds for all cells of a table.
struct CellStyle {
  const NumberStyle& numbers;
  Vectors vectors;
  // Takes warnings, unless it is null.
  Reporter* reporter = nullptr;
};

// An output, and the cells that it is made of.
struct ColumnSpec {
  // Reads one spec's options.
  explicit ColumnSpec(Options& options);

  std::vector<CellSource> sources;
  // The kind finds this dense, with a value for each source, and sets the type or changes it all.
  batch::OutputSpec output;
  // Whether an empty cell is an error.
  bool needs_value = false;
  // Whether spaces around a cell change its value.
  bool keeps_spaces = false;
  // What stands between the items of a cell that is a list.
  std::optional<char> list_delimiter;
  std::function<std::unique_ptr<ColumnReader>(const CellStyle&)> new_reader;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_COLUMN_H_
