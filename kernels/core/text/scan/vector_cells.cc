// ScanCells() and ScanHexCells() of vector_scan.h.

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "kernels/core/text/scan/avx2.h"
#include "kernels/core/text/scan/avx512.h"
#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {
namespace {

#ifdef __x86_64__

// Four cells are read at a time. Signs, lengths and points are random in real data, so nothing
// branches on them.

constexpr size_t kCellBytes = 16;

// Loaded at 16 - n, a shuffle that reverses the first n bytes, and clears the rest.
constexpr int8_t kReversal[2 * kCellBytes] = {15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,
                                              4,  3,  2,  1,  0,  -1, -1, -1, -1, -1, -1,
                                              -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};

// The traits of a cell are its number of decimals (0 or 16 without a point) plus these.
constexpr int kNegative = 32;
constexpr int kEmpty = 64;
constexpr int kOdd = 128;  // Once for each byte that is out of place.

constexpr std::array<double, kEmpty> kDivisors = [] {
  std::array<double, kEmpty> divisors{};
  for (size_t i = 0; i < kNegative; ++i) {
    divisors[i] = i == 0 || i >= kCellBytes ? 1 : 10 * divisors[i - 1];
    divisors[i + kNegative] = -divisors[i];
  }
  return divisors;
}();

// Of two cells, one in each half: groups of four digits, the lowest first, and traits in two parts.
struct TwoCells {
  __m256i fours;
  __m256i traits;
};

TFEXT_AVX2_INLINE void LoadCell(const char* text, const uint32_t* start, __m128i* bytes,
                                __m128i* shuffle) {
  const uint32_t size = start[1] - start[0] - 1;
  if (__builtin_expect(size <= kCellBytes, 1)) {
    *bytes = Load16(text + start[0]);
    *shuffle = Load16(kReversal + kCellBytes - size);
  } else {
    *bytes = *shuffle = _mm_setzero_si128();  // Which reads as odd bytes.
  }
}

template <typename T>
TFEXT_AVX2_INLINE TwoCells ReadTwo(const char* text, const uint32_t* low, const uint32_t* high) {
  __m128i halves[4];
  LoadCell(text, low, &halves[0], &halves[2]);
  LoadCell(text, high, &halves[1], &halves[3]);
  const __m256i zero = _mm256_setzero_si256();
  const __m256i shuffle = _mm256_set_m128i(halves[3], halves[2]);
  __m256i digits =
      _mm256_shuffle_epi8(_mm256_set_m128i(halves[1], halves[0]) ^ Bytes('0'), shuffle);
  __m256i traits = shuffle & _mm256_set_epi64x(0, kEmpty, 0, kEmpty);
  // The last byte must be a digit, so that there is one.
  const __m256i inner = _mm256_set_epi64x(-1, -256, -1, -256);
  if constexpr (std::is_signed_v<T>) {
    const __m256i minus =
        _mm256_cmpeq_epi8(digits, Bytes('-' ^ '0')) & _mm256_cmpeq_epi8(shuffle, zero) & inner;
    digits = _mm256_andnot_si256(minus, digits);
    traits |= minus & Bytes(kNegative);
  }
  if constexpr (std::is_floating_point_v<T>) {
    const __m256i points = _mm256_cmpeq_epi8(digits, Bytes('.' ^ '0')) & inner;
    // Taking 1 from all 128 bits sets the bytes below the first point. Later points stay, and are
    // odd.
    const __m256i borrow = _mm256_cmpeq_epi64(_mm256_slli_si256(points, 8), zero);
    const __m256i decimals = _mm256_cmpeq_epi8(points + borrow, Bytes(-1));
    digits = _mm256_blendv_epi8(_mm256_srli_si256(digits, 1), digits, decimals);
    traits = _mm256_sub_epi8(traits, decimals);
  }
  traits |= _mm256_adds_epu8(digits, Bytes(kOdd - 10)) & Bytes(kOdd);
  const __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 << 8 | 1));
  return {_mm256_madd_epi16(twos, _mm256_set1_epi32(100 << 16 | 1)), _mm256_sad_epu8(traits, zero)};
}

// The digits of each cell as one integer, and its traits.
struct FourCells {
  __m256i digits;
  __m256i traits;
};

// For cells of up to eight bytes, of which four fit into one vector.
template <typename T>
TFEXT_AVX2_INLINE FourCells ReadFourShort(__m256i words, __m256i sizes) {
  const __m256i zero = _mm256_setzero_si256();
  __m256i digits = words ^ Bytes('0');
  __m256i traits = (sizes == 0) & kEmpty;
  if constexpr (std::is_signed_v<T>) {
    const __m256i minus = ((digits & 0xff) == ('-' ^ '0')) & (sizes > 1);
    digits = _mm256_andnot_si256(minus & 0xff, digits);
    traits |= minus & kNegative;
  }
  // Each cell then ends with its word, behind leading zeros.
  digits = _mm256_sllv_epi64(digits, 64 - _mm256_slli_epi64(sizes, 3));
  __m256i marks = zero;
  if constexpr (std::is_floating_point_v<T>) {
    // The last byte must be a digit, so that there is one. Later points stay, and are odd.
    const __m256i points = _mm256_cmpeq_epi8(digits, Bytes('.' ^ '0')) & 0x00ffffffffffffff;
    const __m256i has_none = points == 0;
    const __m256i up_to_point = ~_mm256_cmpeq_epi8(points ^ (points - 1), zero);
    digits = _mm256_blendv_epi8(digits, _mm256_slli_epi64(digits, 8),
                                _mm256_andnot_si256(has_none, up_to_point));
    marks = _mm256_andnot_si256(up_to_point, Bytes(1));
  }
  marks |= _mm256_adds_epu8(digits, Bytes(kOdd - 10)) & Bytes(kOdd);
  const __m256i twos = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
  const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
  return {_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)) + _mm256_srli_epi64(fours, 32),
          traits + _mm256_sad_epu8(marks, zero)};
}

template <typename T>
TFEXT_AVX2_INLINE FourCells ReadFour(const char* text, const uint32_t* starts, size_t stride) {
  const __m256i sizes = SizesOfFour(starts, stride);
  if (_mm256_movemask_epi8(sizes > 8) == 0) {
    return ReadFourShort<T>(LoadFour([=](size_t i) { return text + starts[i * stride]; }), sizes);
  }
  const TwoCells even = ReadTwo<T>(text, starts, starts + 2 * stride);
  const TwoCells odd = ReadTwo<T>(text, starts + stride, starts + 3 * stride);
  const __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(even.fours, odd.fours),
                                           _mm256_set1_epi32(10000 << 16 | 1));
  return {_mm256_mul_epu32(_mm256_srli_epi64(eights, 32), _mm256_set1_epi64x(100000000)) +
              _mm256_blend_epi32(eights, _mm256_setzero_si256(), 0xaa),
          _mm256_unpacklo_epi64(even.traits, odd.traits) +
              _mm256_unpackhi_epi64(even.traits, odd.traits)};
}

// Writes four values, and returns a bit for each that is wrong. `fallback` is a double for a float.
template <typename T>
TFEXT_AVX2_INLINE uint32_t WriteFour(const FourCells& cells, __m256i fallback, __m256i most_traits,
                                     T* values) {
  __m256i wrong = _mm256_cmpgt_epi64(cells.traits, most_traits);
  const __m256i empty = (cells.traits & kEmpty) == kEmpty;
  if constexpr (std::is_integral_v<T>) {
    __m256i numbers = cells.digits;
    if constexpr (std::is_signed_v<T>) {
      const __m256i negative = (cells.traits & kNegative) == kNegative;
      numbers = (numbers ^ negative) - negative;
    }
    numbers |= empty & fallback;
    if constexpr (sizeof(T) == 4) {
      wrong |= cells.digits > INT32_MAX;
      numbers = _mm256_permutevar8x32_epi32(numbers, _mm256_set_epi32(0, 0, 0, 0, 6, 4, 2, 0));
    }
    std::memcpy(values, &numbers, 4 * sizeof(T));
  } else {
    // Both operands are exact doubles, so their quotient is correctly rounded.
    const __m256d shift = _mm256_set1_pd(0x1p52);
    wrong |= cells.digits > (int64_t{1} << 52U) - 1;
    const __m256d digits = _mm256_or_pd(_mm256_castsi256_pd(cells.digits), shift) - shift;
    const auto* const traits = reinterpret_cast<const uint8_t*>(&cells.traits);
    const __m256d divisors = {kDivisors[traits[0] % kEmpty], kDivisors[traits[8] % kEmpty],
                              kDivisors[traits[16] % kEmpty], kDivisors[traits[24] % kEmpty]};
    const __m256i quotients = _mm256_castpd_si256(digits / divisors);
    const __m256d numbers = _mm256_castsi256_pd(quotients | (empty & fallback));
    if constexpr (sizeof(T) == 4) {
      wrong |= (quotients & kBitsBeyondFloat) == kHalfwayBits;
      _mm_storeu_ps(values, _mm256_cvtpd_ps(numbers));
    } else {
      _mm256_storeu_pd(values, numbers);
    }
  }
  return _mm256_movemask_pd(_mm256_castsi256_pd(wrong));
}

template <typename T>
TFEXT_AVX2 size_t VectorScanCells(const CellRun& cells, const T* fallback, T* values,
                                  uint32_t* missed) {
  const T substitute = fallback != nullptr ? *fallback : T{0};
  const __m256i substitutes = std::is_integral_v<T>
                                  ? _mm256_set1_epi64x(static_cast<int64_t>(substitute))
                                  : _mm256_castpd_si256(_mm256_set1_pd(substitute));
  const __m256i most_traits = _mm256_set1_epi64x((fallback != nullptr ? kOdd : kEmpty) - 1);
  // In one loop, the chain of steps would be longer than a processor looks ahead.
  constexpr size_t kChunk = 64;
  FourCells read[kChunk / 4];
  size_t misses = 0;
  for (size_t first = 0; first < cells.count; first += kChunk) {
    const size_t count = std::min(kChunk, cells.count - first);
    const uint32_t* starts = cells.starts + first * cells.stride;
    for (size_t i = 0; i < count / 4; ++i) {
      read[i] = ReadFour<T>(cells.text, starts + 4 * i * cells.stride, cells.stride);
    }
    if (count % 4 != 0) {
      uint32_t last[8];
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        std::memcpy(last + 2 * i, starts + std::min(count / 4 * 4 + i, count - 1) * cells.stride,
                    8);
      }
      read[count / 4] = ReadFour<T>(cells.text, last, 2);
    }
    uint64_t wrong = 0;
    for (size_t i = 0; i < count; i += 4) {
      wrong |= uint64_t{WriteFour(read[i / 4], substitutes, most_traits, values + first + i)} << i;
    }
    for (wrong = _bzhi_u64(wrong, count); wrong != 0; wrong = _blsr_u64(wrong)) {
      missed[misses++] = first + _tzcnt_u64(wrong);
    }
  }
  return misses;
}

TFEXT_AVX2 size_t VectorScanHexCells(const CellRun cells, const uint64_t* fallback,
                                     uint64_t* values, uint32_t* missed) {
  using Lanes [[gnu::vector_size(16)]] = uint8_t;
  const uint64_t substitute = fallback != nullptr ? *fallback : 0;
  const size_t least = fallback != nullptr ? 0 : 1;
  size_t misses = 0;
  for (size_t i = 0; i < cells.count; ++i) {
    __m128i bytes;
    __m128i shuffle;
    LoadCell(cells.text, cells.starts + i * cells.stride, &bytes, &shuffle);
    const Lanes digits = reinterpret_cast<Lanes>(bytes) - '0';
    const Lanes letters = (reinterpret_cast<Lanes>(bytes) | 0x20) - 'a';
    const Lanes odd = ~Lanes{};
    const __m128i nibbles = _mm_shuffle_epi8(reinterpret_cast<__m128i>(digits < 10   ? digits
                                                                       : letters < 6 ? letters + 10
                                                                                     : odd),
                                             shuffle);
    const __m128i twos = _mm_maddubs_epi16(nibbles, _mm_set1_epi16(16 << 8 | 1));
    const size_t size = cells[i].size();
    values[i] = _mm_cvtsi128_si64(_mm_packus_epi16(twos, twos)) | substitute * (size == 0 ? 1 : 0);
    if (_mm_movemask_epi8(nibbles) != 0 || size < least) missed[misses++] = i;
  }
  return misses;
}

#endif  // __x86_64__

}  // namespace

template <typename T>
size_t ScanCells(const CellRows& cells, const T* fallback, T* values, uint32_t* missed,
                 Vectors vectors) {
  if (vectors == kAvx512) return TFEXT_IF_X86(avx512::ScanCells(cells, fallback, values, missed));
  size_t misses = 0;
  for (size_t row = 0; row < cells.count; ++row) {
    const size_t first = row * cells.first.count;
    size_t more =
        TFEXT_IF_X86(VectorScanCells(cells[row], fallback, values + first, missed + misses));
    for (; more > 0; --more) missed[misses++] += first;
  }
  return misses;
}

size_t ScanHexCells(const CellRun& cells, const uint64_t* fallback, uint64_t* values,
                    uint32_t* missed) {
  return TFEXT_IF_X86(VectorScanHexCells(cells, fallback, values, missed));
}

template size_t ScanCells(const CellRows&, const int32_t*, int32_t*, uint32_t*, Vectors);
template size_t ScanCells(const CellRows&, const int64_t*, int64_t*, uint32_t*, Vectors);
template size_t ScanCells(const CellRows&, const uint64_t*, uint64_t*, uint32_t*, Vectors);
template size_t ScanCells(const CellRows&, const float*, float*, uint32_t*, Vectors);
template size_t ScanCells(const CellRows&, const double*, double*, uint32_t*, Vectors);

}  // namespace tfext::text
