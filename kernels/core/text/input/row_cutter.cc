#include "kernels/core/text/input/row_cutter.h"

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

bool RowCutter::OpensCell(size_t row_start, size_t at) const {
  const std::string_view text = input_.view();
  while (dialect_.strip && at > row_start && dialect_.IsBlank(text[at - 1])) --at;
  return at == row_start || text[at - 1] == dialect_.delimiter;
}

size_t RowCutter::SkipQuotedCell(size_t at, size_t limit, int64_t* lines) {
  const int quote = static_cast<uint8_t>(dialect_.quote.value_or('\n'));
  size_t first_line_end = 0;
  int64_t inner_lines = 0;
  for (at = Seek(at + 1, limit); at <= limit && ByteAt(at) != kEnd; at = Seek(at, limit)) {
    if (ByteAt(at) != quote) {
      if (inner_lines++ == 0) first_line_end = at;
      at = SkipLineEnd(at);
    } else if (ByteAt(++at) == quote) {
      ++at;
    } else {
      while (at <= limit && dialect_.IsBlank(static_cast<char>(ByteAt(at)))) ++at;
      const int next = ByteAt(at);
      if (next != kEnd && !IsLineEnd(next) && static_cast<char>(next) != dialect_.delimiter) break;
      *lines += inner_lines;
      return at;
    }
  }
  const bool cut_short = ByteAt(at) == kEnd && !input_.status().ok();
  return inner_lines == 0 || cut_short ? at : first_line_end;
}

bool RowCutter::Find(Row* row) {
  const size_t start = row->next;
  const size_t limit = start + max_row_bytes_;
  row->has_quoted_cell = false;
  size_t at = Seek(start, limit);
  int byte = kEnd;
  for (; at <= limit && (byte = ByteAt(at)) != kEnd && !IsLineEnd(byte); at = Seek(at, limit)) {
    const bool opens = OpensCell(start, at);
    row->has_quoted_cell |= opens;
    at = opens ? SkipQuotedCell(at, limit, &row->lines) : at + 1;
  }
  row->too_long = at > limit;
  if (row->too_long) {
    row->text = {};
    row->next = limit;
    return true;
  }
  if (byte == kEnd && (at == start || !input_.status().ok())) return false;
  row->next = SkipLineEnd(at);
  ++row->lines;
  row->text = {input_.view().data() + start, at - start};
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
