#include "kernels/core/text/table/table_strings.h"

#include <algorithm>

#include "kernels/core/text/rows/string_batch.h"
#include "kernels/core/text/table/table_parser.h"

namespace tfext::text {
namespace {

// Without what a line reader leaves on it.
std::string_view Bare(std::string_view row) {
  if (StartsWith(row, "\xef\xbb\xbf")) row.remove_prefix(3);
  if (EndsWith(row, "\n")) row.remove_suffix(1);
  if (EndsWith(row, "\r")) row.remove_suffix(1);
  return row;
}

}  // namespace

TableStrings::TableStrings(Options& options, const TableOptions& table) : table_(table) {
  const Value& names = options.Get("names");
  if (names.is_none() || !options.ok()) return;
  head_.is_given = true;
  head_.names = options.Texts("names");
  head_.dialect = table.DialectWith(table.delimiter.value_or(','));
  head_.dialect.strip = table.strip.value_or(false);
  head_.has_row_names = table.row_names.value_or(false);
  head_.width = head_.names.size();
  for (const ColumnSpec& column : table.columns) {
    for (const CellSource& source : column.sources) {
      if (head_.names.empty()) {
        head_.width = std::max<size_t>(head_.width, source.position + 1);
      } else if (source.position >= static_cast<int64_t>(head_.width)) {
        options.Fail("a source is column ", source.position, ", but header has only ", head_.width,
                     " names (columns count from 0)");
      }
    }
  }
  head_.allows_more_cells = head_.names.empty();
  options.Check(LocateColumns(table, &head_, [&](const std::string& name) {
    return InvalidArgument("no column is named ", Quoted(name), " in header=", names.Repr());
  }));
}

Status TableStrings::Parse(const std::vector<std::string_view>& rows, const WriteOptions& writing,
                           const Workers& workers, batch::BatchSink* sink) const {
  if (!head_.is_given) return InvalidArgument("the options are not those of parse_rows");
  std::vector<batch::OutputSpec> outputs;
  outputs.reserve(table_.columns.size());
  for (const ColumnSpec& column : table_.columns) outputs.push_back(column.output);
  const auto parse = [&](size_t first, size_t count, Block* block) {
    RawRows raw;
    for (size_t i = first; i < first + count; ++i) {
      const std::string_view row = Bare(rows[i]);
      if (row.size() > RowCutter::kMaxRowBytes) {
        return InvalidArgument("row ", i, " is longer than ", RowCutter::kMaxRowBytes, " bytes");
      }
      const auto begin = static_cast<uint32_t>(raw.text.size());
      *std::copy(row.begin(), row.end(), raw.text.Extend(row.size() + 1)) = '\n';
      raw.rows.push_back({begin, begin + static_cast<uint32_t>(row.size()),
                          table_.quote && row.find(*table_.quote) != std::string_view::npos});
    }
    std::fill_n(raw.text.Room(kTextPadding), kTextPadding, '\n');
    NewTableParser(table_, head_)->Parse(&raw, block);
    if (block->bad_rows.empty()) return Status();
    return block->bad_rows[0].status.Within("row ", first + block->bad_rows[0].row, ", ");
  };
  return ParseStringsInBlocks(rows, parse, outputs, writing, workers, sink);
}

}  // namespace tfext::text
