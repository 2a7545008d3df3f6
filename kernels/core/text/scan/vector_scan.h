#ifndef KERNELS_CORE_TEXT_SCAN_VECTOR_SCAN_H_
#define KERNELS_CORE_TEXT_SCAN_VECTOR_SCAN_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tfext::text {

// Loops over text in vector instructions. Each has a portable twin, which kNoVectors selects.
enum Vectors : uint8_t { kNoVectors, kAvx2, kAvx512 };

// The widest that this processor can run, up to `most`. Only such may be given to the loops.
Vectors BestVectors(Vectors most = kAvx512);

// The functions that take padded text may read this many bytes past its end.
constexpr size_t kTextPadding = 128;

// The first line end or `other` in [at, end), or else `end`.
const char* FindLineEndOr(char other, const char* at, const char* end, Vectors vectors);

// For each `byte` in padded text[begin, end), writes the offset behind it. Returns their number.
// `offsets` needs room for one for each byte, and kTextPadding more.
size_t FindAll(char byte, const char* text, uint32_t begin, uint32_t end, uint32_t* offsets,
               Vectors vectors);

// The same for `colon` and `delimiter` from the start of a text that ends with a delimiter. Returns
// 0 unless the two take turns, the colon first. It needs vectors; Tokenizer is its twin.
size_t FindPairs(char colon, char delimiter, const char* text, uint32_t size, uint32_t* offsets,
                 Vectors vectors);

// Cells of padded text. Cell i starts at starts[i * stride], and ends one byte before the next
// start.
struct CellRun {
  std::string_view operator[](size_t i) const {
    const uint32_t* const start = starts + i * stride;
    return {text + start[0], start[1] - start[0] - 1};
  }

  const char* text;
  const uint32_t* starts;
  size_t stride;
  size_t count;
};

// Runs of the same length, such as neighbouring cells in each row of a table. The cells are
// numbered through all of them.
struct CellRows {
  CellRun operator[](size_t row) const {
    return {first.text, first.starts + row * stride, first.stride, first.count};
  }
  std::string_view Cell(size_t number) const {
    return (*this)[number / first.count][number % first.count];
  }
  size_t cells() const { return count * first.count; }

  CellRun first;
  size_t stride = 0;
  size_t count = 1;
};

// ScanCells() may write this many values too many.
constexpr size_t kSpareValues = 3;

// Sets values[i] to cell i, or to `*fallback` if there is one and the cell is empty. It reads only
// up to 16 bytes of a minus sign, digits and a point, lists the other cells in `missed`, and
// returns their number. T is any that its twin ParseNumber() takes. It needs vectors.
template <typename T>
size_t ScanCells(const CellRows& cells, const T* fallback, T* values, uint32_t* missed,
                 Vectors vectors);

// The same for up to 16 hexadecimal digits, in AVX2. Its twin is ParseHex().
size_t ScanHexCells(const CellRun& cells, const uint64_t* fallback, uint64_t* values,
                    uint32_t* missed);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_VECTOR_SCAN_H_
