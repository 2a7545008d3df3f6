#include "kernels/core/text/input/row_cutter.h"

#include <algorithm>

namespace tfext::text {
namespace {

bool IsLineEnd(int byte) { return byte == '\n' || byte == '\r'; }

}  // namespace

inline int RowCutter::ByteAt(size_t at) {
  return input_.Ensure(at + 1) ? static_cast<uint8_t>(input_.view()[at]) : kEnd;
}

inline size_t RowCutter::Seek(size_t at, size_t limit) {
  while (at <= limit && input_.Ensure(at + 1)) {
    const std::string_view text = input_.view();
    const char* const end = text.data() + text.size();
    const char* const found =
        FindLineEndOr(dialect_.quote.value_or('\n'), &text[at], end, vectors_);
    at = found - text.data();
    if (found != end) break;
  }
  return at;
}

inline size_t RowCutter::SkipLineEnd(size_t at) {
  const int byte = ByteAt(at);
  if (byte == kEnd) return at;
  return at + (byte == '\r' && ByteAt(at + 1) == '\n' ? 2 : 1);
}

inline bool RowCutter::IsEscaped(size_t at) const {
  if (!dialect_.escape) return false;
  const std::string_view text = input_.view();
  size_t first = at;
  while (first > 0 && text[first - 1] == dialect_.escape) --first;
  return (at - first) % 2 == 1;
}

size_t RowCutter::FindComment(size_t row_start, size_t from, size_t to) {
  const std::string& mark = dialect_.comment;
  if (mark.empty()) return to;
  for (size_t at = from; (at = input_.view().substr(0, to).find(mark, at)) < to; ++at) {
    size_t start = at;
    while (start > row_start && dialect_.IsPadding(input_.view()[start - 1])) --start;
    if (start == row_start) return start;
    // Only a mark that stands alone counts, so that "C#" and "flat #5" are left whole.
    const int next = ByteAt(at + mark.size());
    const bool ends_word = next == kEnd || next == ' ' || next == '\t' || IsLineEnd(next);
    if (start < at && ends_word && !IsEscaped(start)) return start;
  }
  return to;
}

bool RowCutter::OpensCell(size_t row_start, size_t at) const {
  const std::string_view text = input_.view();
  while (dialect_.strip && at > row_start && dialect_.IsBlank(text[at - 1])) --at;
  return at == row_start || (dialect_.IsDelimiter(text[at - 1]) && !IsEscaped(at - 1));
}

bool RowCutter::StartsComment(size_t at) {
  const size_t end = at + dialect_.comment.size();
  return input_.Ensure(end) && FindComment(0, at, end) < at;
}

size_t RowCutter::SkipQuotedCell(size_t at, size_t limit, int64_t* lines) {
  const int quote = static_cast<uint8_t>(dialect_.quote.value_or('\n'));
  size_t first_line_end = 0;
  int64_t inner_lines = 0;
  for (at = Seek(at + 1, limit); at <= limit && ByteAt(at) != kEnd; at = Seek(at, limit)) {
    if (IsEscaped(at)) {
      *(inner_lines == 0 ? lines : &inner_lines) += ByteAt(at++) == '\n' ? 1 : 0;
    } else if (ByteAt(at) != quote) {
      if (inner_lines++ == 0) first_line_end = at;
      at = SkipLineEnd(at);
    } else if (ByteAt(++at) == quote) {
      ++at;
    } else {
      while (at <= limit && dialect_.IsBlank(static_cast<char>(ByteAt(at)))) ++at;
      const int next = ByteAt(at);
      if (next != kEnd && !IsLineEnd(next) && !dialect_.IsDelimiter(static_cast<char>(next)) &&
          !StartsComment(at)) {
        break;
      }
      *lines += inner_lines;
      return at;
    }
  }
  const bool cut_short = ByteAt(at) == kEnd && !input_.status().ok();
  return inner_lines == 0 || cut_short ? at : first_line_end;
}

inline size_t RowCutter::SkipRow(size_t start, size_t limit, Row* row) {
  size_t at = Seek(start, limit);
  for (int byte = 0; at <= limit && (byte = ByteAt(at)) != kEnd && !IsLineEnd(byte);) {
    const bool opens = OpensCell(start, at);
    row->has_quoted_cell |= opens;
    at = Seek(opens ? SkipQuotedCell(at, limit, &row->lines) : at + 1, limit);
  }
  return at;
}

size_t RowCutter::SkipMarkedRow(size_t start, size_t limit, Row* row, size_t* cells_end) {
  for (size_t from = start;;) {
    size_t at = Seek(from, limit);
    if (at > limit) return at;
    if (const size_t comment = FindComment(start, from, at); comment < at) {
      while (at <= limit && ByteAt(at) != kEnd && !IsLineEnd(ByteAt(at))) at = Seek(at + 1, limit);
      // A whole line is left for the format to pass over, and zeros for the parser to report.
      if (comment > start && !IsZeroed(input_.view().substr(comment, at - comment))) {
        *cells_end = comment;
      }
      return at;
    }
    const int byte = ByteAt(at);
    if (byte == kEnd || (IsLineEnd(byte) && !IsEscaped(at))) return at;
    const bool opens = !IsLineEnd(byte) && OpensCell(start, at);
    row->has_quoted_cell |= opens;
    row->lines += byte == '\n' ? 1 : 0;
    from = opens ? SkipQuotedCell(at, limit, &row->lines) : at + 1;
  }
}

bool RowCutter::Find(Row* row) {
  const size_t start = row->next;
  const size_t limit = start + max_row_bytes_;
  row->has_quoted_cell = false;
  size_t cells_end = SIZE_MAX;
  const size_t at = dialect_.escape || !dialect_.comment.empty()
                        ? SkipMarkedRow(start, limit, row, &cells_end)
                        : SkipRow(start, limit, row);
  row->too_long = at > limit;
  if (row->too_long) {
    row->text = {};
    row->next = limit;
    return true;
  }
  if (ByteAt(at) == kEnd && (at == start || !input_.status().ok())) return false;
  row->next = SkipLineEnd(at);
  ++row->lines;
  row->text = {input_.view().data() + start, std::min(at, cells_end) - start};
  return true;
}

void RowCutter::Pass(const Row& row) {
  input_.Consume(row.next);
  line_ += row.lines;
  if (!row.too_long) return;
  const uint64_t start = input_.stream().offset();
  while (ByteAt(0) != kEnd && !IsLineEnd(ByteAt(0)) && !input_.AbandonsSearch(start)) {
    input_.Consume(Seek(1, 1));
  }
  input_.Consume(SkipLineEnd(0));
  ++line_;
}

}  // namespace tfext::text
