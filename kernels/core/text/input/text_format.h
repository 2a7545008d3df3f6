// What a text format supplies to become a dataset.

#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_FORMAT_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_FORMAT_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/text/input/row_cutter.h"
#include "kernels/core/text/rows/block.h"

namespace tfext::text {

// A copy of some rows, which their parser may overwrite. A byte follows each row, and kTextPadding
// bytes follow the last.
struct RawRows {
  struct Row {
    uint32_t begin;
    uint32_t end;
    bool has_quoted_cell;
  };

  std::string_view row(size_t i) const {
    return {text.data() + rows[i].begin, rows[i].end - rows[i].begin};
  }

  void Add(const RowCutter::Row& row) {
    const auto begin = static_cast<uint32_t>(text.size());
    *std::copy(row.text.begin(), row.text.end(), text.Extend(row.text.size() + 1)) = '\n';
    Row& added = rows.emplace_back();
    added.begin = begin;
    added.end = begin + static_cast<uint32_t>(row.text.size());
    added.has_quoted_cell = row.has_quoted_cell;
  }
  // To be called after the last row.
  void Pad() { std::fill_n(text.Room(kTextPadding), kTextPadding, '\n'); }

  Buffer<char> text;
  std::vector<Row> rows;
};

// Stands in a block for a row that was too long to be copied.
inline Block::BadRow TooLongRow(size_t row, size_t limit) {
  return {row, InvalidArgument("byte 0: the row is longer than ", limit, " bytes"), false};
}

// Used by one thread at a time.
class RowsParser {
 public:
  virtual ~RowsParser() = default;

  // Fills a new block. The message of a bad row starts with its column or byte.
  virtual void Parse(RawRows* raw, Block* block) = 0;
};

// Reads one file after another.
class TextFormat {
 public:
  virtual ~TextFormat() = default;

  virtual std::vector<batch::OutputSpec> outputs() const = 0;

  // Starts a file: sets the cutter's dialect, and moves it to the first row.
  virtual Status ReadHead(RowCutter* cutter) = 0;

  // Whether the text is a row, and not a blank or a comment. May set a notice.
  virtual bool IsRow(std::string_view text) = 0;

  // A parser for the current file, valid until the next ReadHead().
  virtual std::unique_ptr<RowsParser> NewParser() const = 0;

  // A doubt about the current place that the user should hear of. The source clears it.
  std::string notice;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_FORMAT_H_
