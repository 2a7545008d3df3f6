// columns.Ids, columns.KeyValues and columns.Keys, whose cells hold any number of tokens.

#include <utility>

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/sparse/key_values.h"
#include "kernels/core/text/sparse/sparse_rows.h"

namespace tfext::text {
namespace {

using batch::Layout;
using batch::Type;

constexpr char kDelimiterArgument[] = "the column's delimiter";

class ListReader final : public ColumnReader {
 public:
  ListReader(std::unique_ptr<LineParser> parser, bool hashes)
      : parser_(std::move(parser)), hashes_(hashes) {}

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    if (hashes_) tile.CheckEncoding(positions);
    const CellRun cells = tile.Cells(positions[0]);
    for (size_t slot = 0; slot < cells.count; ++slot) {
      const Status status = parser_->Parse(cells[slot], column);
      if (status.ok()) continue;
      tile.Reject(slot, positions[0], status);
      column->splits.Append(static_cast<int64_t>(column->ids.size()));
    }
  }

 private:
  std::unique_ptr<LineParser> parser_;
  bool hashes_;
};

// Reads what every list has, and returns its delimiter.
char ReadList(Options& options, bool has_pairs, ColumnSpec* column) {
  if (column->sources.size() != 1) options.FailType("source", "one column", options.Get("source"));
  const std::string delimiter = options.Text("delimiter");
  options.Check(CheckDelimiter(delimiter, has_pairs));
  column->list_delimiter = delimiter[0];
  return delimiter[0];
}

void ReadMatrix(Options& options, bool has_pairs, ColumnSpec* column) {
  RowFormat format;
  format.syntax = has_pairs ? RowSyntax::kKeyValues : RowSyntax::kIds;
  format.delimiter = ReadList(options, has_pairs, column);
  format.delimiter_argument = kDelimiterArgument;
  const Layout layouts[] = {Layout::kSparse, Layout::kScattered,
                            has_pairs ? Layout::kRaggedPairs : Layout::kRagged};
  const Layout layout = layouts[options.Choice("layout", {"sparse", "dense", "ragged"})];
  format.max_id = ReadMaxId(options);
  format.duplicates = ReadDuplicates(options);
  format.sorted = layout == Layout::kSparse || layout == Layout::kScattered;
  format.id_as_value = layout != Layout::kScattered;
  if (!format.sorted && format.duplicates != Duplicates::kKeep) {
    options.Fail(R"(a ragged layout is in input order, so duplicates must be "keep")");
  }
  format.type = batch::ReadType(options, "dtype",
                                {Type::kInt32, Type::kInt64, Type::kFloat32, Type::kFloat64});
  column->output = {
      column->output.name, format.type, {format.sorted ? format.max_id : batch::kAnySize}, layout};
  column->new_reader = [format](const CellStyle& style) {
    RowFormat styled = format;
    styled.vectors = style.vectors;
    return std::make_unique<ListReader>(SparseRowParser::For(styled), false);
  };
}

}  // namespace

void IdsColumn(Options& options, ColumnSpec* column) { ReadMatrix(options, false, column); }

void KeyValuesColumn(Options& options, ColumnSpec* column) { ReadMatrix(options, true, column); }

void KeysColumn(Options& options, ColumnSpec* column) {
  KeyFormat format;
  format.kind = ReadKeyKind(options);
  format.num_buckets = options.OptionalInteger("num_buckets", {1}).value_or(0);
  format.delimiter = ReadList(options, false, column);
  format.delimiter_argument = kDelimiterArgument;
  const std::string colon = options.Text("kv_delim");
  format.colon = colon.empty() ? std::nullopt : std::optional(colon[0]);
  column->output = KeyValuesOutput(column->output.name);
  column->new_reader = [format](const CellStyle& style) {
    KeyFormat styled = format;
    styled.vectors = style.vectors;
    return std::make_unique<ListReader>(NewKeyValuesParser(styled), format.kind == KeyKind::kHash);
  };
}

}  // namespace tfext::text
