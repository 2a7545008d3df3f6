// columns.Text.

#include "kernels/core/text/columns/column.h"

namespace tfext::text {
namespace {

class TextReader final : public ColumnReader {
 public:
  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    tile.CheckEncoding(positions);
    runs_.clear();
    for (const size_t position : positions) runs_.push_back(tile.Cells(position));
    for (size_t slot = 0, slots = tile.slots(); slot < slots; ++slot) {
      for (const CellRun& cells : runs_) {
        column->values.Append(cells[slot].data(), cells[slot].size());
        column->splits.Append(static_cast<int64_t>(column->values.size()));
      }
    }
  }

 private:
  std::vector<CellRun> runs_;
};

}  // namespace

void TextColumn(Options&, ColumnSpec* column) {
  column->output.type = batch::Type::kString;
  column->keeps_spaces = true;
  column->new_reader = [](const CellStyle&) { return std::make_unique<TextReader>(); };
}

}  // namespace tfext::text
