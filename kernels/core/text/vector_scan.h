#ifndef KERNELS_CORE_TEXT_VECTOR_SCAN_H_
#define KERNELS_CORE_TEXT_VECTOR_SCAN_H_

#include <cstddef>
#include <cstdint>

namespace tfext {

// Loops over text in AVX2. Each has a portable twin, which a false `vectors` selects.

// Whether this processor can run them.
bool HasVectors();

// The functions that take padded text may read this many bytes past its end.
constexpr size_t kTextPadding = 64;

// The first line end or `other` in [at, end), or else `end`.
const char* FindLineEndOr(char other, const char* at, const char* end, bool vectors);

// For each `byte` in padded text[begin, end), writes the offset behind it. Returns their number.
// `offsets` needs room for one for each byte, and kTextPadding more.
size_t FindAll(char byte, const char* text, uint32_t begin, uint32_t end, uint32_t* offsets,
               bool vectors);

// The scanners below take only short numbers of a sign, digits and a point, and leave the rest to
// their twin, ParsePlainNumber(). T is int32_t, int64_t, float or double. They need HasVectors().

// Padded text that ends with a delimiter, and the place in it.
struct TokenRun {
  const char* at;
  const char* end;
  char delimiter;
  char colon;
  // An id has `base` subtracted, and must then be below `limit`.
  uint64_t base;
  uint64_t limit;
};

// Each reads tokens up to the first that it cannot, moves there, and returns their number.
size_t ScanIds(TokenRun* run, int64_t* ids);
template <typename T>
size_t ScanPairs(TokenRun* run, int64_t* ids, T* values);
template <typename T>
size_t ScanValues(TokenRun* run, size_t most, T* values);

// One column of a table in padded text. Cell i starts at starts[i * stride], and ends one byte
// before the next start.
struct CellRun {
  const char* text;
  const uint32_t* starts;
  size_t stride;
  size_t count;
};

// Sets values[i * step] to cell i, or to `*fallback` if there is one and the cell is empty. Lists
// the cells that it left in `missed`, and returns their number.
template <typename T>
size_t ScanCells(const CellRun& cells, const T* fallback, T* values, size_t step, uint32_t* missed);

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_VECTOR_SCAN_H_
