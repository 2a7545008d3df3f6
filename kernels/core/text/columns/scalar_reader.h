// What the specs share that make one value of a cell, or a default of a missing one.

#ifndef KERNELS_CORE_TEXT_COLUMNS_SCALAR_READER_H_
#define KERNELS_CORE_TEXT_COLUMNS_SCALAR_READER_H_

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {

template <typename T, typename ReadCell>
class ScalarReader final : public ColumnReader {
 public:
  ScalarReader(const NumberStyle& style, std::optional<T> fallback, ReadCell read_cell)
      : style_(style), fallback_(fallback), read_cell_(std::move(read_cell)) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    T* out = column->ExtendValues<T>(tile.slots() * positions.size());
    for (const size_t position : positions) {
      const CellRun cells = tile.Cells(position);
      for (size_t slot = 0; slot < cells.count; ++slot) {
        const std::string_view cell = Unpadded(cells[slot]);
        T value = fallback_.value_or(T{});
        if (!style_.IsMissing(cell)) {
          const Status status = read_cell_(cell, &value);
          if (!status.ok()) tile.Reject(slot, position, status);
        } else if (!fallback_) {
          tile.Reject(slot, position, LacksDefault(cell));
        }
        out[slot * positions.size()] = value;
      }
      ++out;
    }
  }

 private:
  const NumberStyle& style_;
  const std::optional<T> fallback_;
  const ReadCell read_cell_;
};

// Completes a spec. `read_cell(cell, &value)` gets cells that are not missing, without padding.
template <typename T, typename ReadCell>
void ReadScalarsWith(std::optional<T> fallback, ColumnSpec* column, const ReadCell& read_cell) {
  column->needs_value = !fallback;
  column->new_reader = [=](const CellStyle& style) {
    return std::make_unique<ScalarReader<T, ReadCell>>(style.numbers, fallback, read_cell);
  };
}

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_SCALAR_READER_H_
