#ifndef KERNELS_CORE_TEXT_INPUT_DIALECT_H_
#define KERNELS_CORE_TEXT_INPUT_DIALECT_H_

#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/base/bytes.h"
#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/zeroed.h"

namespace tfext::text {

// How the cells of a row are written.
struct CellSyntax {
  // No row has this outside quotes, so each is a single cell.
  static constexpr char kNoDelimiter = '\n';

  bool IsDelimiter(char c) const { return c == delimiter || (aligned && c == '\t'); }
  bool IsBlank(char c) const { return (c == ' ' || c == '\t') && !IsDelimiter(c); }

  char delimiter = kNoDelimiter;
  // Special only at the start of a cell.
  std::optional<char> quote;
  // Whether blanks around a cell are padding.
  bool strip = false;
  // Whether any run of spaces and tabs is one delimiter. `delimiter` is then a space.
  bool aligned = false;
  // Takes the special meaning from the byte after it.
  std::optional<char> escape;
};

// How the rows of a file are written.
struct Dialect : CellSyntax {
  // What may stand before a comment.
  bool IsPadding(char c) const { return IsBlank(c) || (aligned && IsDelimiter(c)); }

  // Whether the whole line is a comment. One with zeros in it may hide rows, so it is not.
  bool IsComment(std::string_view line) const {
    if (comment.empty()) return false;
    while (!line.empty() && IsPadding(line[0])) line.remove_prefix(1);
    return StartsWith(line, comment) && !IsZeroed(line);
  }

  // Starts a comment at the start of a line, or where it stands as a word outside quotes.
  std::string comment;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_DIALECT_H_
