#include "kernels/core/text/table/cells.h"

#include <algorithm>

#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

// Copies what the escape at `in` stands for, and returns its last byte. After a backslash, MySQL
// and PostgreSQL write control characters as letters, and a missing value as N.
const char* CopyEscaped(const char* in, const char* end, char** out) {
  if (in + 1 == end || (in[0] == '\\' && in[1] == 'N')) {
    *(*out)++ = *in;
    return in;
  }
  const size_t control = *in == '\\' ? std::string_view("ntrbfvZ0").find(in[1]) : SIZE_MAX;
  *(*out)++ = control == SIZE_MAX ? in[1] : "\n\t\r\b\f\v\x1a"[control];
  return in + 1;
}

// Copies the content of the quoted cell at `*at` to `*out`, and moves both behind it.
Status CopyQuoted(const CellSyntax dialect, const char** at, const char* end, char** out) {
  const char quote = **at;
  const char* in = *at + 1;
  char* copy = *out;
  for (; in != end && (*in != quote || (in + 1 != end && in[1] == quote)); ++in) {
    if (*in == dialect.escape) {
      in = CopyEscaped(in, end, &copy);
      continue;
    }
    if (*in == quote) ++in;
    *copy++ = *in;
  }
  const char* const remedy =
      !dialect.escape && std::find(*out, copy, '\\') != copy
          ? R"(; escape="\\" reads backslashes as escapes, and quote=None quotes as text)"
          : "; quote=None reads quotes as text";
  if (in == end) return InvalidArgument("the quoted cell is not closed", remedy);
  for (++in; in != end && dialect.IsBlank(*in);) ++in;
  if (in != end && !dialect.IsDelimiter(*in)) {
    return InvalidArgument("the closing quote is followed by ",
                           Quoted({in, static_cast<size_t>(end - in)}, 20), remedy);
  }
  *at = in;
  *out = copy;
  return {};
}

}  // namespace

Status UnquoteCells(const Dialect& given, char* text, uint32_t begin, uint32_t end,
                    Buffer<uint32_t>* starts) {
  // A copy stays in registers, although the loops write to characters.
  const CellSyntax dialect = given;
  const char* const stop = text + end;
  char* out = text + begin;
  const char* at = out;
  const auto skip_alignment = [&] {
    while (dialect.aligned && at != stop && dialect.IsDelimiter(*at)) ++at;
  };
  for (skip_alignment();; at += dialect.aligned ? 0 : 1) {
    while (dialect.strip && at != stop && dialect.IsBlank(*at)) ++at;
    if (at != stop && *at == dialect.quote) {
      TFEXT_RETURN_IF_ERROR(CopyQuoted(dialect, &at, stop, &out));
    } else {
      const char* kept = out;
      for (; at != stop && !dialect.IsDelimiter(*at); ++at) {
        if (*at == dialect.escape) {
          at = CopyEscaped(at, stop, &out);
          kept = out;
        } else {
          *out++ = *at;
        }
      }
      while (dialect.strip && out != kept && dialect.IsBlank(out[-1])) --out;
    }
    skip_alignment();
    *out++ = '\n';
    starts->Append(static_cast<uint32_t>(out - text));
    if (at == stop) return {};
  }
}

std::vector<std::string> CellsOf(const Dialect& dialect, std::string_view row) {
  std::string text = Cat(row, "\n");
  Buffer<uint32_t> starts;
  starts.Append(0);
  std::vector<std::string> cells;
  if (!UnquoteCells(dialect, text.data(), 0, row.size(), &starts).ok()) return cells;
  cells.reserve(starts.size());
  for (size_t i = 1; i < starts.size(); ++i) {
    cells.push_back(text.substr(starts[i - 1], starts[i] - starts[i - 1] - 1));
  }
  return cells;
}

bool HasNoContent(const Dialect& dialect, std::string_view row) {
  for (const char c : row) {
    if (!dialect.IsDelimiter(c) && c != dialect.quote && !dialect.IsBlank(c)) return false;
  }
  const std::vector<std::string> cells = CellsOf(dialect, row);
  return !cells.empty() && std::all_of(cells.begin(), cells.end(), [](const std::string& cell) {
    return Unpadded(cell).empty();
  });
}

}  // namespace tfext::text
