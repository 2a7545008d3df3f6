// columns.Ids and columns.KeyValues, whose cells hold any number of tokens.

#include "kernels/core/text/columns/list_reader.h"
#include "kernels/core/text/sparse/sparse_rows.h"

namespace tfext::text {
namespace {

using batch::Layout;
using batch::Type;

void ReadMatrix(Options& options, bool has_pairs, ColumnSpec* column) {
  RowFormat format;
  format.syntax = has_pairs ? RowSyntax::kKeyValues : RowSyntax::kIds;
  format.delimiter = ReadListDelimiter(options, has_pairs, column);
  format.delimiter_argument = kListDelimiterArgument;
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
    const auto new_parser = [&](char delimiter) {
      RowFormat styled = format;
      styled.vectors = style.vectors;
      styled.delimiter = delimiter;
      if (delimiter != format.delimiter) styled.delimiter_argument = nullptr;
      return SparseRowParser::For(styled);
    };
    return std::make_unique<ListReader>(new_parser, format.delimiter, ':', false, style.numbers);
  };
}

}  // namespace

void IdsColumn(Options& options, ColumnSpec* column) { ReadMatrix(options, false, column); }

void KeyValuesColumn(Options& options, ColumnSpec* column) { ReadMatrix(options, true, column); }

}  // namespace tfext::text
