// columns.Keys.

#include "kernels/core/text/columns/list_reader.h"
#include "kernels/core/text/sparse/key_values.h"

namespace tfext::text {
namespace {

std::unique_ptr<ColumnReader> NewKeysReader(const KeyFormat& format, const CellStyle& style) {
  const auto new_parser = [&](char delimiter) {
    KeyFormat styled = format;
    styled.vectors = style.vectors;
    styled.delimiter = delimiter;
    if (delimiter != format.delimiter) styled.delimiter_argument = nullptr;
    return NewKeyValuesParser(styled);
  };
  return std::make_unique<ListReader>(new_parser, format.delimiter, format.colon.value_or(':'),
                                      format.kind == KeyKind::kHash, style.numbers);
}

}  // namespace

void KeysColumn(Options& options, ColumnSpec* column) {
  KeyFormat format;
  format.kind = ReadKeyKind(options);
  format.num_buckets = options.OptionalInteger("num_buckets", {1}).value_or(0);
  format.delimiter = ReadListDelimiter(options, false, column);
  format.delimiter_argument = kListDelimiterArgument;
  const std::string colon = options.Text("kv_delim");
  format.colon = colon.empty() ? std::nullopt : std::optional(colon[0]);
  column->output = KeyValuesOutput(column->output.name);
  column->new_reader = [format](const CellStyle& style) { return NewKeysReader(format, style); };
}

}  // namespace tfext::text
