// columns.Hashed.

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/scan/hash_cells.h"

namespace tfext::text {
namespace {

class HashedReader final : public ColumnReader {
 public:
  HashedReader(int64_t num_buckets, Vectors vectors) : buckets_(num_buckets), vectors_(vectors) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    tile.CheckEncoding(positions);
    int64_t* out = column->ExtendValues<int64_t>(tile.slots() * positions.size());
    if (const std::optional<CellRows> rows = tile.RowsOf(positions, vectors_)) {
      return HashCells(*rows, buckets_, vectors_, out, 1);
    }
    for (const size_t position : positions) {
      HashCells({tile.Cells(position)}, buckets_, vectors_, out++, positions.size());
    }
  }

 private:
  Buckets buckets_;
  Vectors vectors_;
};

}  // namespace

void HashedColumn(Options& options, ColumnSpec* column) {
  column->output.type = batch::Type::kInt64;
  column->keeps_spaces = true;
  column->new_reader = [buckets = options.Integer("num_buckets", {1})](const CellStyle& style) {
    return std::make_unique<HashedReader>(buckets, style.vectors);
  };
}

}  // namespace tfext::text
