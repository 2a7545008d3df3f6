#include "kernels/core/text/table/table.h"

#include <algorithm>
#include <utility>

#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/unicode.h"
#include "kernels/core/text/table/cells.h"
#include "kernels/core/text/table/table_head.h"

namespace tfext::text {
namespace {

// Splits some rows first, and then reads one column after another. So each loop has
// one kind of cell, and no cell waits for the one before it.
class TableParser final : public RowsParser, Tile {
 public:
  TableParser(const TableOptions& options, const TableHead& head)
      : options_(options), head_(head), stride_(head.width + 1) {
    for (const ColumnSpec& column : options.columns) {
      readers_.push_back(column.new_reader({options.numbers, options.vectors}));
    }
  }

  void Parse(RawRows* raw, Block* block) override {
    block_ = block;
    text_ = raw->text.data();
    is_ascii_.reset();
    raw_size_ = raw->text.size();
    for (size_t row = 0; row < raw->rows.size();) {
      row = Split(raw, row);
      for (size_t i = 0; slots() > 0 && i < options_.columns.size(); ++i) {
        readers_[i]->Read(*this, head_.positions[i], &block->columns[i]);
      }
    }
    std::sort(block->bad_rows.begin(), block->bad_rows.end(),
              [](const auto& a, const auto& b) { return a.row < b.row; });
  }

 private:
  // Splits as many rows from the `i`th on as the fastest cache holds, and returns where they end.
  // Each that has the right number of cells gets a slot.
  size_t Split(RawRows* raw, size_t i) {
    constexpr size_t kTileBytes = size_t{8} << 10U;
    constexpr size_t kTileRows = 32;
    starts_.Truncate(0);
    row_of_slot_.clear();
    const size_t limit = raw->rows[i].begin + kTileBytes;
    for (; i < raw->rows.size() && (raw->rows[i].begin < limit || slots() % kTileRows != 0); ++i) {
      const auto [begin, end, has_quoted_cell] = raw->rows[i];
      const size_t first = starts_.size();
      starts_.Append(begin);
      if (has_quoted_cell || head_.dialect.strip) {
        const Status status = UnquoteCells(head_.dialect, raw->text.data(), begin, end, &starts_);
        if (!status.ok()) {
          block_->bad_rows.push_back({i, status.Within(Name(starts_.size() - first - 1)), false});
          starts_.Truncate(first);
          continue;
        }
      } else {
        starts_.Extend(FindAll(head_.dialect.delimiter, text_, begin, end,
                               starts_.Room(end - begin + kTextPadding), options_.vectors));
        starts_.Append(end + 1);
      }
      if (starts_.size() - first != stride_) {
        block_->bad_rows.push_back({i, WrongWidth(starts_.size() - first - 1, raw->row(i)), false});
        starts_.Truncate(first);
        continue;
      }
      row_of_slot_.push_back(i);
    }
    is_bad_.assign(row_of_slot_.size(), false);
    return i;
  }

  Status WrongWidth(size_t cells, std::string_view row) const {
    const char* hint =
        cells > head_.width
            ? "; quote a cell that holds the delimiter, or see delimiter= and decimal="
            : "; for a title see skip_lines=, and for a footer on_error=";
    if (options_.checks_utf8 && !IsUtf8(row)) hint = "; it is not UTF-8 either, so see encoding=";
    return InvalidArgument(Name(std::min(cells, head_.width)), "the row has ", cells,
                           cells == 1 ? " cell" : " cells", ", and the table has ", head_.width,
                           hint);
  }

  std::string Name(size_t position) const {
    const bool named = position < head_.names.size();
    return Cat("column ", position, named ? " (" + Quoted(head_.names[position]) + ")" : "", ": ");
  }

  size_t slots() const override { return row_of_slot_.size(); }

  CellRun Cells(size_t position) const override {
    return {text_, &starts_[position], stride_, slots()};
  }
  std::string_view Cell(size_t slot, size_t position) const { return Cells(position)[slot]; }

  void Reject(size_t slot, size_t position, const Status& status) override {
    if (is_bad_[slot]) return;
    is_bad_[slot] = true;
    block_->bad_rows.push_back({row_of_slot_[slot], status.Within(Name(position)), true});
  }

  void CheckEncoding(const std::vector<size_t>& positions) override {
    if (!options_.checks_utf8) return;
    if (!is_ascii_) is_ascii_ = IsAscii({text_, raw_size_});
    if (*is_ascii_) return;
    for (size_t slot = 0; slot < slots(); ++slot) {
      for (const size_t position : positions) {
        const std::string_view cell = Cell(slot, position);
        if (IsAscii(cell) || IsUtf8(cell)) continue;
        Reject(
            slot, position,
            InvalidArgument(Quoted(cell), " is not valid text; give the file's encoding=, such as",
                            R"( "cp1252", or "bytes" to take cells as they are)"));
      }
    }
  }

  const TableOptions& options_;
  const TableHead& head_;
  const size_t stride_;
  std::vector<std::unique_ptr<ColumnReader>> readers_;

  // During Parse(). For each slot, starts_ has the start of each cell and of a cell beyond.
  Block* block_ = nullptr;
  const char* text_ = nullptr;
  size_t raw_size_ = 0;
  std::optional<bool> is_ascii_;
  Buffer<uint32_t> starts_;
  std::vector<size_t> row_of_slot_;
  std::vector<bool> is_bad_;
};

class TableFormat final : public TextFormat {
 public:
  explicit TableFormat(const TableOptions& options)
      : options_(options), accepts_empty_row_(options.AcceptsEmptyRow()) {}

  std::vector<batch::OutputSpec> outputs() const override {
    std::vector<batch::OutputSpec> outputs;
    outputs.reserve(options_.columns.size());
    for (const ColumnSpec& column : options_.columns) outputs.push_back(column.output);
    return outputs;
  }

  Status ReadHead(RowCutter* cutter) override {
    has_noticed_ = false;
    TFEXT_RETURN_IF_ERROR(ReadTableHead(options_, cutter, &head_));
    notice = head_.notice;
    return {};
  }

  // A row of empty cells may be a sample without values, or a gap in a spreadsheet.
  bool IsRow(std::string_view text) override {
    if (!HasNoContent(head_.dialect, text)) return true;
    if (CellsOf(head_.dialect, text).size() != head_.width) return false;
    if (options_.keep_blank_rows) return *options_.keep_blank_rows;
    if (!accepts_empty_row_) return false;
    const bool keeps = head_.width > 1 || !Unpadded(text).empty();
    if (!std::exchange(has_noticed_, true)) {
      notice = Cat("this row and others without any content are ", keeps ? "kept" : "left out",
                   R"(; settle it with blank_rows="keep" or "skip")");
    }
    return keeps;
  }

  std::unique_ptr<RowsParser> NewParser() const override {
    return std::make_unique<TableParser>(options_, head_);
  }

 private:
  const TableOptions& options_;
  const bool accepts_empty_row_;
  TableHead head_;
  bool has_noticed_ = false;
};

}  // namespace

std::unique_ptr<TextFormat> NewTableFormat(const TableOptions& options) {
  return std::make_unique<TableFormat>(options);
}

}  // namespace tfext::text
