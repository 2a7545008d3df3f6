// What the specs share whose cells hold any number of tokens.

#ifndef KERNELS_CORE_TEXT_COLUMNS_LIST_READER_H_
#define KERNELS_CORE_TEXT_COLUMNS_LIST_READER_H_

#include <bitset>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/columns/list_literal.h"

namespace tfext::text {

// What messages call a list's delimiter.
constexpr char kListDelimiterArgument[] = "the column's delimiter";

// Reads the option `delimiter`, and returns it.
char ReadListDelimiter(Options& options, bool has_pairs, ColumnSpec* column);

// Gives each cell to a parser. A missing cell is an empty row, and a list in brackets is its items.
class ListReader final : public ColumnReader {
 public:
  using NewParser = std::function<std::unique_ptr<LineParser>(char delimiter)>;

  // `has_words` says that tokens are text, whose encoding matters.
  ListReader(const NewParser& new_parser, char delimiter, char colon, bool has_words,
             const NumberStyle& style);

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override;

 private:
  Status ReadUnusual(std::string_view cell, Column* column);

  std::unique_ptr<LineParser> parser_;
  std::unique_ptr<LineParser> item_parser_;
  ListLiteral literal_;
  bool has_words_;
  NumberStyle style_;
  // The bytes that a missing cell or a list in brackets can start with.
  std::bitset<256> unusual_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_LIST_READER_H_
