#ifndef KERNELS_CORE_BASE_SAVED_NUMBERS_H_
#define KERNELS_CORE_BASE_SAVED_NUMBERS_H_

#include <cstdint>

#include "kernels/core/base/bytes.h"

namespace tfext {

// Reads a number that can be counted on from without overflowing. Any other fails the cursor.
inline int64_t ReadCount(Cursor* state) {
  const auto count = state->Read<int64_t>();
  if (count >= 0 && count <= int64_t{1} << 62U) return count;
  state->Take(state->remaining() + 1);
  return 0;
}

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_SAVED_NUMBERS_H_
