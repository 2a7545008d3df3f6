// Values as the text of a cell. Each function writes at `out`, and returns where it has ended.

#ifndef KERNELS_CORE_ARROW_RENDERING_H_
#define KERNELS_CORE_ARROW_RENDERING_H_

#include <cstddef>
#include <cstdint>

namespace tfext::arrow {

// More than any of them writes.
constexpr size_t kMaxRendered = 96;
constexpr int kMaxScale = 38;

// The shortest text that reads back the same, as Python's repr() has it. T is float or double.
template <typename T>
char* RenderFloat(T number, char* out);

// `digits` / 10^scale, with all its places.
char* RenderDecimal(__int128_t digits, int scale, char* out);

char* RenderUuid(const char* bytes, char* out);

// ISO 8601, of days since 1970, and of a count of 10^-places seconds since then.
char* RenderDate(int64_t days, char* out);
char* RenderTimestamp(int64_t count, int places, char* out);

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_RENDERING_H_
