#include "kernels/core/text/columns/list_reader.h"

#include <string>

#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {

char ReadListDelimiter(Options& options, bool has_pairs, ColumnSpec* column) {
  if (column->sources.size() != 1) options.FailType("source", "one column", options.Get("source"));
  const std::string delimiter = options.Text("delimiter");
  options.Check(CheckDelimiter(delimiter, has_pairs));
  column->list_delimiter = delimiter[0];
  return delimiter[0];
}

ListReader::ListReader(const NewParser& new_parser, char delimiter, char colon, bool has_words,
                       const NumberStyle& style)
    : parser_(new_parser(delimiter)),
      item_parser_(new_parser(ListLiteral::kItemEnd)),
      literal_(delimiter, colon),
      has_words_(has_words) {
  for (const std::string& word : style.missing) {
    // A word such as -999 or 0 is meant for numbers. Here it is a key like any other.
    int64_t number = 0;
    if (word.empty() || ParseNumber(word, &number) == NumberError::kNone) continue;
    style_.missing.push_back(word);
    unusual_.set(static_cast<uint8_t>(word[0]) | 0x20U).set(static_cast<uint8_t>(word[0]) & 0xdfU);
  }
  for (size_t byte = 0; byte < unusual_.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    if (c == ' ' || c == '\t' || ListLiteral::MayStartWith(c)) unusual_.set(byte);
  }
}

void ListReader::Read(Tile& tile, const std::vector<size_t>& positions, Column* column) {
  if (has_words_) tile.CheckEncoding(positions);
  const CellRun cells = tile.Cells(positions[0]);
  for (size_t slot = 0; slot < cells.count; ++slot) {
    const std::string_view cell = cells[slot];
    const Status status = !cell.empty() && unusual_[static_cast<uint8_t>(cell[0])]
                              ? ReadUnusual(cell, column)
                              : parser_->Parse(cell, column);
    if (status.ok()) continue;
    tile.Reject(slot, positions[0], status);
    column->splits.Append(static_cast<int64_t>(column->ids.size()));
  }
}

Status ListReader::ReadUnusual(std::string_view cell, Column* column) {
  if (style_.IsMissing(Unpadded(cell))) return parser_->Parse("", column);
  const ListLiteral::Result result = literal_.Read(cell);
  if (result == ListLiteral::Result::kPlain) return parser_->Parse(cell, column);
  if (result == ListLiteral::Result::kList) return item_parser_->Parse(literal_.items(), column);
  return InvalidArgument(
      "NumPy has put \"...\" in place of most of this list; write it again, as Parquet or after"
      " tolist()");
}

}  // namespace tfext::text
