#include "kernels/core/text/table/table.h"

#include <utility>

#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/table/cells.h"
#include "kernels/core/text/table/header_echo.h"
#include "kernels/core/text/table/table_parser.h"

namespace tfext::text {
namespace {

// Whether a row starts with a space, or has two together outside quotes.
bool LooksAligned(const Dialect& dialect, std::string_view row) {
  if (row[0] == ' ') return true;
  if (row.find("  ") == std::string_view::npos) return false;
  bool quoted = false;
  for (size_t i = 1; i < row.size(); ++i) {
    if (row[i - 1] == dialect.quote) quoted = !quoted;
    if (!quoted && row[i - 1] == ' ' && row[i] == ' ') return true;
  }
  return false;
}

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
    noticed_ = {};
    TFEXT_RETURN_IF_ERROR(ReadTableHead(options_, cutter, &head_));
    notice = head_.notice;
    echo_ = HeaderEcho(head_.dialect, head_.names);
    return {};
  }

  bool IsRow(std::string_view text) override {
    const Dialect& dialect = head_.dialect;
    if (dialect.IsComment(text)) return false;
    if (HasNoContent(dialect, text)) return KeepsEmptyRow(text);
    if (dialect.delimiter == ' ' && !dialect.aligned && !noticed_.spaces &&
        LooksAligned(dialect, text)) {
      noticed_.spaces = true;
      notice =
          R"(each further space in a run makes an empty cell; delimiter="whitespace" reads aligned columns)";
    }
    const HeaderEcho::Match match = echo_.Of(text);
    return match == HeaderEcho::Match::kNone || KeepsEcho(match);
  }

  std::unique_ptr<RowsParser> NewParser() const override { return NewTableParser(options_, head_); }

 private:
  // A row of empty cells may be a sample without values, or a gap in a spreadsheet.
  bool KeepsEmptyRow(std::string_view text) {
    const size_t cells = CellsOf(head_.dialect, text).size();
    if (cells != head_.width + (head_.rows_have_spare_cells ? head_.spare_cells : 0) ||
        head_.has_row_names) {
      return false;
    }
    if (options_.keep_blank_rows) return *options_.keep_blank_rows;
    if (!accepts_empty_row_) return false;
    const bool keeps = head_.width > 1 || !Unpadded(text).empty();
    if (!std::exchange(noticed_.empty_row, true)) {
      notice = Cat("this row and others without any content are ", keeps ? "kept" : "left out",
                   R"(; settle it with blank_rows="keep" or "skip")");
    }
    return keeps;
  }

  bool KeepsEcho(HeaderEcho::Match match) {
    // Two words or more in the same order are no accident, but anything less may be data.
    const bool keeps = match == HeaderEcho::Match::kReordered || head_.width == 1;
    if (std::exchange(keeps ? noticed_.kept_header : noticed_.header, true)) return keeps;
    if (match == HeaderEcho::Match::kReordered) {
      notice =
          "this row looks like the header in another order; it and the rows below are still read"
          " in the first order, so if files were joined here, give them separately";
    } else if (keeps) {
      notice = "this row equals the header; in a table of one column it may be data, and is kept";
    } else {
      notice = "the header comes again; this line and others like it are left out";
    }
    return keeps;
  }

  const TableOptions& options_;
  const bool accepts_empty_row_;
  TableHead head_;
  HeaderEcho echo_;
  // Each doubt is voiced once for a file.
  struct {
    bool empty_row = false;
    bool header = false;
    bool kept_header = false;
    bool spaces = false;
  } noticed_;
};

}  // namespace

std::unique_ptr<TextFormat> NewTableFormat(const TableOptions& options) {
  return std::make_unique<TableFormat>(options);
}

}  // namespace tfext::text
