#ifndef KERNELS_CORE_TEXT_INPUT_ROW_CUTTER_H_
#define KERNELS_CORE_TEXT_INPUT_ROW_CUTTER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "kernels/core/text/input/dialect.h"
#include "kernels/core/text/input/text_input.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// Finds the rows of a text. They end at LF, CRLF or CR, except within a quoted cell (RFC 4180) or
// after an escape. A quoted cell that is not properly closed ends its row at the first line end, so
// that a stray quote spoils no other row.
class RowCutter {
 public:
  static constexpr size_t kMaxRowBytes = size_t{256} << 20U;

  struct Row {
    // Without the line end, and without a comment behind the cells. Valid until the next Find() or
    // Pass().
    std::string_view text;
    // Of the next row, in bytes and in lines after the cutter's place.
    size_t next = 0;
    int64_t lines = 0;
    bool has_quoted_cell = false;
    // Then the text is empty.
    bool too_long = false;
  };

  // `input` must outlive the cutter.
  explicit RowCutter(TextInput* input, size_t max_row_bytes = kMaxRowBytes,
                     Vectors vectors = BestVectors())
      : input_(*input), max_row_bytes_(max_row_bytes), vectors_(vectors) {}

  const Dialect& dialect() const { return dialect_; }
  void set_dialect(const Dialect& dialect) { dialect_ = dialect; }

  // Replaces `*row` by the row after it, without moving. A new Row gives the first. False at the
  // end of the text; a row that damage has cut short is not given.
  bool Find(Row* row);
  // Moves past a row and all before it.
  void Pass(const Row& row);

  // Counts from 1.
  int64_t line() const { return line_; }
  void set_line(int64_t line) { line_ = line; }
  size_t max_row_bytes() const { return max_row_bytes_; }

 private:
  static constexpr int kEnd = -1;

  // The byte at an offset from the cutter's place, or kEnd.
  int ByteAt(size_t at);
  // The next line end or quote, or the end of the text, or some place beyond `limit`.
  size_t Seek(size_t at, size_t limit);
  bool IsEscaped(size_t at) const;
  // Where a comment starts in [from, to) of a row, or else `to`.
  size_t FindComment(size_t row_start, size_t from, size_t to);
  // Whether a comment's mark is at this place, which follows a cell and its padding.
  bool StartsComment(size_t at);
  // Both return where the row ends. The second is for a dialect with escapes or comments, and moves
  // `*cells_end` back to a comment behind the cells.
  size_t SkipRow(size_t start, size_t limit, Row* row);
  size_t SkipMarkedRow(size_t start, size_t limit, Row* row, size_t* cells_end);
  bool OpensCell(size_t row_start, size_t at) const;
  size_t SkipQuotedCell(size_t at, size_t limit, int64_t* lines);
  size_t SkipLineEnd(size_t at);

  TextInput& input_;
  size_t max_row_bytes_;
  Vectors vectors_;
  Dialect dialect_;
  int64_t line_ = 1;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_ROW_CUTTER_H_
