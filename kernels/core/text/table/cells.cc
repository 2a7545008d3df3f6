#include "kernels/core/text/table/cells.h"

#include <algorithm>

#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

// Copies the content of the quoted cell at `*at` to `*out`, and moves both behind it.
Status CopyQuoted(const Dialect& dialect, const char** at, const char* end, char** out) {
  const char quote = **at;
  const char* in = *at + 1;
  char* copy = *out;
  for (; in != end && (*in != quote || (in + 1 != end && in[1] == quote)); ++in) {
    if (*in == quote) ++in;
    *copy++ = *in;
  }
  constexpr const char* kRemedy = "; quote=None reads quotes as text";
  if (in == end) return InvalidArgument("the quoted cell is not closed", kRemedy);
  for (++in; in != end && dialect.IsBlank(*in);) ++in;
  if (in != end && *in != dialect.delimiter) {
    return InvalidArgument("the closing quote is followed by ",
                           Quoted({in, static_cast<size_t>(end - in)}, 20), kRemedy);
  }
  *at = in;
  *out = copy;
  return {};
}

}  // namespace

Status UnquoteCells(const Dialect& dialect, char* text, uint32_t begin, uint32_t end,
                    Buffer<uint32_t>* starts) {
  const char* const stop = text + end;
  char* out = text + begin;
  for (const char* at = out;; ++at) {
    while (dialect.strip && at != stop && dialect.IsBlank(*at)) ++at;
    if (at != stop && *at == dialect.quote) {
      TFEXT_RETURN_IF_ERROR(CopyQuoted(dialect, &at, stop, &out));
    } else {
      const char* const cell = out;
      for (; at != stop && *at != dialect.delimiter; ++at) *out++ = *at;
      while (dialect.strip && out != cell && dialect.IsBlank(out[-1])) --out;
    }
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
    if (c != dialect.delimiter && c != dialect.quote && !dialect.IsBlank(c)) return false;
  }
  const std::vector<std::string> cells = CellsOf(dialect, row);
  return !cells.empty() && std::all_of(cells.begin(), cells.end(), [](const std::string& cell) {
    return Unpadded(cell).empty();
  });
}

}  // namespace tfext::text
