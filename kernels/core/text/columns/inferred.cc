#include "kernels/core/text/columns/inferred.h"

#include <utility>

#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

// What is known of the spec that has failed.
struct Guess {
  std::string source;
  std::string kind;
};

std::string SpecFor(std::string_view cell, const Guess& guess, const NumberStyle& style) {
  const auto spec = [&](const char* name, const char* arguments) {
    return Cat(name, "(", guess.source, arguments, ")");
  };
  const bool is_missing = style.IsMissing(cell);
  double number = 0;
  if (guess.kind == "keys") return spec("Keys", ", key='hash', kv_delim=None");
  if (guess.kind == "bool" && is_missing) return spec("Bool", ", default=False");
  if (guess.kind == "timestamp" && is_missing) return spec("Timestamp", ", default=0");
  if (is_missing) return spec("Number", ", dtype='float64', default=float('nan')");
  if (guess.kind == "number" && ReadNumberCell<double>(cell, style, nullptr, &number).ok()) {
    return spec("Number", ", dtype='float64'");
  }
  return spec("Text", "");
}

// Stands between a reader and its tile.
class AdvisingReader final : public ColumnReader, Tile {
 public:
  AdvisingReader(std::unique_ptr<ColumnReader> reader, Guess guess, const NumberStyle& style)
      : reader_(std::move(reader)), guess_(std::move(guess)), style_(style) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    tile_ = &tile;
    reader_->Read(*this, positions, column);
  }

 private:
  size_t slots() const override { return tile_->slots(); }
  CellRun Cells(size_t position) const override { return tile_->Cells(position); }
  void CheckEncoding(const std::vector<size_t>& positions) override {
    tile_->CheckEncoding(positions);
  }

  void Reject(size_t slot, size_t position, const Status& status) override {
    const std::string spec = SpecFor(Unpadded(Cells(position)[slot]), guess_, style_);
    tile_->Reject(slot, position,
                  InvalidArgument(status.message(), "; the spec was inferred from the first rows,",
                                  " and ", spec, " would read this one too"));
  }

  std::unique_ptr<ColumnReader> reader_;
  const Guess guess_;
  const NumberStyle& style_;
  Tile* tile_ = nullptr;
};

}  // namespace

void AdviseOnFaults(const std::string& source, const std::string& kind, ColumnSpec* column) {
  column->new_reader = [plain = std::move(column->new_reader),
                        guess = Guess{source, kind}](const CellStyle& style) {
    return std::make_unique<AdvisingReader>(plain(style), guess, style.numbers);
  };
}

}  // namespace tfext::text
