// columns.Category.

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/scan/vocabulary.h"

namespace tfext::text {
namespace {

class CategoryReader final : public ColumnReader {
 public:
  explicit CategoryReader(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    tile.CheckEncoding(positions);
    int64_t* out = column->ExtendValues<int64_t>(tile.slots() * positions.size());
    for (const size_t position : positions) {
      const CellRun cells = tile.Cells(position);
      for (size_t slot = 0; slot < cells.count; ++slot) {
        if (vocabulary_.Find(cells[slot], out + slot * positions.size())) continue;
        tile.Reject(slot, position, InvalidArgument(Vocabulary::UnknownWord(cells[slot])));
      }
      ++out;
    }
  }

 private:
  const Vocabulary& vocabulary_;
};

}  // namespace

void CategoryColumn(Options& options, ColumnSpec* column) {
  column->output.type = batch::Type::kInt64;
  column->keeps_spaces = true;
  column->new_reader = [words = std::make_shared<const Vocabulary>(options)](const CellStyle&) {
    return std::make_unique<CategoryReader>(*words);
  };
}

}  // namespace tfext::text
