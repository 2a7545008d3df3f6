#include "kernels/core/text/table/table_parser.h"

#include <algorithm>

#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/unicode.h"
#include "kernels/core/text/scan/zeroed.h"
#include "kernels/core/text/table/cells.h"

namespace tfext::text {
namespace {

// Splits some rows first, and then reads one column after another. So each loop has
// one kind of cell, and no cell waits for the one before it.
class TableParser final : public RowsParser, Tile {
 public:
  TableParser(const TableOptions& options, const TableHead& head)
      : options_(options),
        head_(head),
        first_(head.has_row_names ? 1 : 0),
        stride_(first_ + head.width + 1) {
    for (const ColumnSpec& column : options.columns) {
      readers_.push_back(column.new_reader(options.cell_style()));
    }
  }

  void Parse(RawRows* raw, Block* block) override {
    block_ = block;
    text_ = raw->text.data();
    is_ascii_.reset();
    raw_size_ = raw->text.size();
    const std::string_view text(text_, raw_size_);
    has_zeros_ = options_.checks_utf8 && IsZeroed(text);
    const Dialect& dialect = head_.dialect;
    rewrites_all_ = dialect.strip || dialect.aligned ||
                    (dialect.escape && text.find(*dialect.escape) != std::string_view::npos);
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
      if (has_zeros_ && IsZeroed(raw->row(i))) {
        block_->bad_rows.push_back({i, ZeroedRow(raw->row(i)), false});
        continue;
      }
      const size_t first = starts_.size();
      starts_.Append(begin);
      if (has_quoted_cell || rewrites_all_) {
        const Status status = UnquoteCells(head_.dialect, raw->text.data(), begin, end, &starts_);
        if (!status.ok()) {
          block_->bad_rows.push_back({i, status.Within(Name(CellsSince(first))), false});
          starts_.Truncate(first);
          continue;
        }
      } else {
        starts_.Extend(FindAll(head_.dialect.delimiter, text_, begin, end,
                               starts_.Room(end - begin + kTextPadding), options_.vectors));
        starts_.Append(end + 1);
      }
      if (head_.spare_cells > 0 || head_.allows_more_cells ? !DropSpareCells(first)
                                                           : starts_.size() - first != stride_) {
        block_->bad_rows.push_back({i, WrongWidth(first, raw->row(i)), false});
        starts_.Truncate(first);
        continue;
      }
      row_of_slot_.push_back(i);
    }
    is_bad_.assign(row_of_slot_.size(), false);
    return i;
  }

  // These four are about the row that was split last, whose starts begin at `first`.
  size_t CellsSince(size_t first) const {
    return std::max(starts_.size() - first - 1, first_) - first_;
  }

  bool EndsWithEmptyCells(size_t count) const {
    const CellRun last = {text_, &starts_[starts_.size() - 1 - count], 1, count};
    for (size_t i = 0; i < count; ++i) {
      if (!Unpadded(last[i]).empty()) return false;
    }
    return true;
  }

  // Returns whether the row is then as wide as the table.
  bool DropSpareCells(size_t first) {
    const size_t cells = CellsSince(first);
    // Where rows end with a delimiter, this one has lost a cell, unless it ends otherwise.
    if (cells == head_.width) return !head_.rows_have_spare_cells || !EndsWithEmptyCells(1);
    const bool fits = head_.allows_more_cells ? cells > head_.width
                                              : cells == head_.width + head_.spare_cells &&
                                                    EndsWithEmptyCells(head_.spare_cells);
    if (!fits) return false;
    starts_.Truncate(first + stride_);
    return true;
  }

  Status WrongWidth(size_t first, std::string_view row) const {
    const size_t cells = CellsSince(first);
    const size_t width = head_.width + (head_.rows_have_spare_cells ? head_.spare_cells : 0);
    if (cells == width) {
      return InvalidArgument(Name(head_.width), "the row has a value beyond the header's ",
                             head_.width, " cells, where the first rows have none; quote a cell",
                             " that holds the delimiter, or see row_names=");
    }
    return InvalidArgument(Name(std::min(cells, head_.width)), "the row has ", cells,
                           cells == 1 ? " cell" : " cells", ", and the table has ", width,
                           WidthHint(cells, width, row));
  }

  std::string WidthHint(size_t cells, size_t width, std::string_view row) const {
    const Dialect& dialect = head_.dialect;
    if (options_.checks_utf8 && !IsUtf8(row)) return "; it is not UTF-8 either, so see encoding=";
    for (const char* mark : {"#", "%", "//", "--"}) {
      if (dialect.comment.empty() && StartsWith(Unpadded(row), mark)) {
        return Cat("; comment=", Quoted(mark), " leaves such lines out");
      }
    }
    if (head_.is_given) {
      return head_.allows_more_cells ? "" : "; header= must name every cell of a row";
    }
    std::string hint =
        cells > width ? "; quote a cell that holds the delimiter, or see delimiter= and decimal="
                      : "; for a title see skip_lines=, and for a footer on_error=";
    if (!dialect.escape && row.find('\\') != std::string_view::npos) {
      hint += R"(; escape="\\" reads backslashes as escapes)";
    }
    if (!dialect.aligned && (dialect.delimiter == ' ' || row.find("\t\t") != std::string::npos)) {
      hint += R"(; delimiter="whitespace" reads aligned columns)";
    }
    if (cells == width + 1 && !head_.names.empty() && !head_.has_row_names) {
      hint += "; row_names=True passes over a first cell that the header does not name";
    }
    return hint;
  }

  std::string Name(size_t position) const {
    const bool named = position < head_.names.size();
    return Cat("column ", position, named ? " (" + Quoted(head_.names[position]) + ")" : "", ": ");
  }

  size_t slots() const override { return row_of_slot_.size(); }

  CellRun Cells(size_t position) const override {
    return {text_, &starts_[first_ + position], stride_, slots()};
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
  // Which cell of a row is column 0.
  const size_t first_;
  const size_t stride_;
  std::vector<std::unique_ptr<ColumnReader>> readers_;

  // During Parse(). For each slot, starts_ has the start of each cell and of a cell beyond.
  Block* block_ = nullptr;
  const char* text_ = nullptr;
  size_t raw_size_ = 0;
  bool has_zeros_ = false;
  bool rewrites_all_ = false;
  std::optional<bool> is_ascii_;
  Buffer<uint32_t> starts_;
  std::vector<size_t> row_of_slot_;
  std::vector<bool> is_bad_;
};

}  // namespace

std::unique_ptr<RowsParser> NewTableParser(const TableOptions& options, const TableHead& head) {
  return std::make_unique<TableParser>(options, head);
}

}  // namespace tfext::text
