#ifndef KERNELS_CORE_TEXT_INPUT_ROW_CUTTER_H_
#define KERNELS_CORE_TEXT_INPUT_ROW_CUTTER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "kernels/core/text/input/text_input.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// How cells are written.
struct Dialect {
  // No row has this outside quotes, so each is a single cell.
  static constexpr char kNoDelimiter = '\n';

  bool IsBlank(char c) const { return (c == ' ' || c == '\t') && c != delimiter; }

  char delimiter = kNoDelimiter;
  // Special only at the start of a cell.
  std::optional<char> quote;
  // Whether blanks around a cell are padding.
  bool strip = false;
};

// Finds the rows of a text. They end at LF, CRLF or CR, except within a quoted cell (RFC 4180). A
// quoted cell that is not properly closed ends its row at the first line end, so that a stray quote
// spoils no other row.
class RowCutter {
 public:
  static constexpr size_t kMaxRowBytes = size_t{256} << 20U;

  struct Row {
    // Without the line end. Valid until the next Find() or Pass().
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
                     bool vectors = HasVectors())
      : input_(*input), max_row_bytes_(max_row_bytes), vectors_(vectors) {}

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
  bool OpensCell(size_t row_start, size_t at) const;
  size_t SkipQuotedCell(size_t at, size_t limit, int64_t* lines);
  size_t SkipLineEnd(size_t at);

  TextInput& input_;
  size_t max_row_bytes_;
  bool vectors_;
  Dialect dialect_;
  int64_t line_ = 1;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_ROW_CUTTER_H_
