// Splits a table's rows into cells.

#ifndef KERNELS_CORE_TEXT_TABLE_CELLS_H_
#define KERNELS_CORE_TEXT_TABLE_CELLS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/text/input/dialect.h"
#include "kernels/core/text/scan/buffer.h"

namespace tfext::text {

// Rewrites the row text[begin, end) in place as the contents of its cells, each followed by one
// byte, and appends the offset behind each such byte. On failure, the cells before the bad one have
// been appended.
Status UnquoteCells(const Dialect& dialect, char* text, uint32_t begin, uint32_t end,
                    Buffer<uint32_t>* starts);

// The cells of a row, or none if its quotes are wrong.
std::vector<std::string> CellsOf(const Dialect& dialect, std::string_view row);

// Whether a row has nothing but blanks, delimiters and empty quoted cells.
bool HasNoContent(const Dialect& dialect, std::string_view row);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_CELLS_H_
