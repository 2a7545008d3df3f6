// columns.Text, and the same cells as ragged bytes for describe_table.

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/columns/list_literal.h"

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

void CellsColumn(Options& options, ColumnSpec* column) {
  if (column->sources.size() != 1) options.FailType("source", "one column", options.Get("source"));
  TextColumn(options, column);
  // So that a list or a map of Arrow is given as its items.
  column->list_delimiter = ListLiteral::kItemEnd;
  column->output = {
      column->output.name, batch::Type::kUint8, {batch::kAnySize}, batch::Layout::kRagged};
}

}  // namespace tfext::text
