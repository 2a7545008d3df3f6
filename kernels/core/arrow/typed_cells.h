// The two ways from Arrow values to outputs that need no text. Both write `count` values, `step`
// values apart, and list the rows that they leave to the spec's reader, counting from `first`.

#ifndef KERNELS_CORE_ARROW_TYPED_CELLS_H_
#define KERNELS_CORE_ARROW_TYPED_CELLS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/core/arrow/values.h"
#include "kernels/core/batch/type.h"

namespace tfext::arrow {

struct CellRange {
  int64_t first;
  size_t count;
  char* out;
  size_t step;
};

// What a spec has made of some cells.
struct KnownCells {
  // Those of a dictionary, if any, and last that of an empty cell.
  text::Buffer<char> values;
  // Which of them it has rejected. Empty if none.
  std::vector<bool> is_bad;
};

// For columns.Number. It leaves what `type` cannot hold, and large integers that a float may round.
void CastNumbers(const Values& numbers, const CellRange& range, batch::Type type,
                 const KnownCells& known, std::vector<size_t>* left);

// For any spec that makes a value of `size` bytes of each cell.
void LookUp(const Values& dictionary, const CellRange& range, size_t size, const KnownCells& known,
            std::vector<size_t>* left);

// Calls `visit` with a zero of an unsigned integer of that size: 1, 4 or 8 bytes.
template <typename Visit>
void WithSize(size_t size, const Visit& visit) {
  if (size == sizeof(uint8_t)) return visit(uint8_t{});
  return size == sizeof(uint32_t) ? visit(uint32_t{}) : visit(uint64_t{});
}

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_TYPED_CELLS_H_
