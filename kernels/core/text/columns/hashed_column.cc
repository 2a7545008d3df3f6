// columns.Hashed.

#include "kernels/core/base/fingerprint.h"
#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/scan/buckets.h"

namespace tfext::text {
namespace {

// Empty cells come at random, and the hash would mispredict their length. So in their place it gets
// eight bytes of whatever follows, and the result is ignored.
[[gnu::noinline]] void HashCells(const Buckets buckets, const CellRun cells, uint64_t of_empty,
                                 int64_t* out, size_t step) {
  for (size_t i = 0; i < cells.count; ++i) {
    const std::string_view cell = cells[i];
    const uint64_t empty = -static_cast<uint64_t>(cell.empty());
    const uint64_t hash = Fingerprint({cell.data(), cell.size() + (empty & 8U)});
    out[i * step] = buckets.Of((hash & ~empty) | (of_empty & empty));
  }
}

class HashedReader final : public ColumnReader {
 public:
  explicit HashedReader(int64_t num_buckets) : buckets_(num_buckets) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    tile.CheckEncoding(positions);
    int64_t* out = column->ExtendValues<int64_t>(tile.slots() * positions.size());
    for (const size_t position : positions) {
      HashCells(buckets_, tile.Cells(position), of_empty_, out++, positions.size());
    }
  }

 private:
  Buckets buckets_;
  uint64_t of_empty_ = Fingerprint("");
};

}  // namespace

void HashedColumn(Options& options, ColumnSpec* column) {
  column->output.type = batch::Type::kInt64;
  column->keeps_spaces = true;
  column->new_reader = [buckets = options.Integer("num_buckets", {1})](const CellStyle&) {
    return std::make_unique<HashedReader>(buckets);
  };
}

}  // namespace tfext::text
