// ScanCells() of avx512.h. Signs, lengths and points are random in real data, so nothing branches
// on a single cell's.

#include "kernels/core/text/scan/avx512.h"

#ifdef __x86_64__

#include <type_traits>

#include "kernels/core/text/scan/numbers.h"

namespace tfext::text::avx512 {
namespace {

struct Decimals {
  // Without the point.
  Words digits;
  // How many of them are behind it. Only the lowest four bits count.
  Words places;
  __mmask8 are_negative;
  __mmask8 are_odd;
};

// 0x80 in each byte that is a point.
TFEXT_AVX512_INLINE Words PointsIn(Words digits) {
  return AsWords(
      _mm512_maskz_mov_epi8(_mm512_cmpeq_epi8_mask(Raw(digits), Bytes('.' ^ '0')), Bytes(0x80)));
}

TFEXT_AVX512_INLINE Words UpToFirst(Words points) {
  return Choose(Above(points, 0), points ^ (points - 1), Words{});
}

TFEXT_AVX512_INLINE Words BytesAbove(Words mask) {
  return AsWords(_mm512_lzcnt_epi64(Raw(mask))) >> 3U;
}

TFEXT_AVX512_INLINE __mmask8 HoldOthersThanDigits(Words digits) {
  return Above(AsWords(_mm512_subs_epu8(Raw(digits), Bytes(9))), 0);
}

// Of eight digits, the first in the lowest byte.
TFEXT_AVX512_INLINE Words ValueOf(Words digits) {
  const __m512i twos = _mm512_maddubs_epi16(Raw(digits), _mm512_set1_epi16(1 << 8 | 10));
  const __m512i fours = _mm512_madd_epi16(twos, _mm512_set1_epi32(1 << 16 | 100));
  return AsWords(_mm512_mul_epu32(fours, Raw(Each(10000)))) + (AsWords(fours) >> 32U);
}

// Unlike the operator, it gives 0 from 64 bits on.
TFEXT_AVX512_INLINE Words ShiftedUp(Words words, Words bytes) {
  return AsWords(_mm512_sllv_epi64(Raw(words), Raw(bytes << 3U)));
}

template <typename T, bool kHasLong>
TFEXT_AVX512_INLINE void ReadDecimals(const Eight& cells, Decimals& read) {
  read.are_negative = 0;
  Words head = cells.head ^ AsWords(Bytes('0'));
  if constexpr (std::is_signed_v<T>) {
    read.are_negative =
        _mm512_mask_cmpeq_epi64_mask(Above(cells.sizes, 1), Raw(head & 0xff), Raw(Each('-' ^ '0')));
    head = Choose(read.are_negative, head >> 8U << 8U, head);
  }
  // Each cell then ends with `low`, behind leading zeros.
  Words low = ShiftedUp(head, 8 - cells.sizes);
  Words high{};
  if constexpr (kHasLong) {
    low = Choose(cells.are_long, cells.back ^ AsWords(Bytes('0')), low);
    high = ShiftedUp(head, 16 - cells.sizes);
  }
  if constexpr (std::is_floating_point_v<T>) {
    // What is in front of a point moves onto it. The last byte must be a digit, so that there is
    // one. Other points stay, and are odd.
    const Words moved_low = UpToFirst(PointsIn(low) << 8U >> 8U);
    const Words moved_high =
        Choose(Above(moved_low, 0), ~Words{}, kHasLong ? UpToFirst(PointsIn(high)) : Words{});
    low = (low & ~moved_low) | ((low << 8U | high >> 56U) & moved_low);
    high = (high & ~moved_high) | (high << 8U & moved_high);
    read.places = BytesAbove(moved_low) + BytesAbove(moved_high);
  }
  read.digits = ValueOf(low);
  read.are_odd = HoldOthersThanDigits(low);
  if constexpr (kHasLong) {
    read.digits += AsWords(_mm512_mul_epu32(Raw(ValueOf(high)), Raw(Each(100000000))));
    read.are_odd |= HoldOthersThanDigits(high) | Above(cells.sizes, 16);
  }
}

// Both return the lanes whose value is wrong.
template <typename T>
TFEXT_AVX512_INLINE __mmask8 WriteIntegers(const Decimals& read, __mmask8 lanes, __mmask8 filled,
                                           T fallback, T* values) {
  const Words numbers =
      Choose(filled, Choose(read.are_negative, -read.digits, read.digits), Each(fallback));
  if constexpr (sizeof(T) == 4) {
    _mm256_mask_storeu_epi32(values, lanes, _mm512_cvtepi64_epi32(Raw(numbers)));
    return Above(read.digits, INT32_MAX);
  } else {
    _mm512_mask_storeu_epi64(values, lanes, Raw(numbers));
    return 0;
  }
}

template <typename T>
TFEXT_AVX512_INLINE __mmask8 WriteFloats(const Decimals& read, __mmask8 lanes, __mmask8 filled,
                                         T fallback, T* values) {
  const __m512d divisors =
      _mm512_permutex2var_pd(__m512d{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}, Raw(read.places),
                             __m512d{1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15});
  // Both operands are exact doubles, so their quotient is correctly rounded.
  const __mmask8 are_inexact = Above(read.digits, uint64_t{1} << 53U);
  const auto quotients = reinterpret_cast<Words>(_mm512_cvtepu64_pd(Raw(read.digits)) / divisors);
  const __m512d numbers = _mm512_mask_blend_pd(
      filled, _mm512_set1_pd(fallback),
      reinterpret_cast<__m512d>(Choose(read.are_negative, quotients | 1ULL << 63U, quotients)));
  if constexpr (sizeof(T) == 4) {
    _mm256_mask_storeu_ps(values, lanes, _mm512_cvtpd_ps(numbers));
    return are_inexact |
           _mm512_cmpeq_epi64_mask(Raw(quotients & kBitsBeyondFloat), Raw(Each(kHalfwayBits)));
  } else {
    _mm512_mask_storeu_pd(values, lanes, numbers);
    return are_inexact;
  }
}

}  // namespace

template <typename T>
TFEXT_AVX512 size_t ScanCells(const CellRows& rows, const T* fallback, T* values,
                              uint32_t* missed) {
  const T substitute = fallback != nullptr ? *fallback : T{0};
  const __mmask8 need_digits = fallback != nullptr ? 0 : 0xff;
  Eights loader(rows);
  Eight eights[Eights::kMost];
  Decimals read[Eights::kMost];
  size_t misses = 0;
  while (const size_t count = loader.Next(eights)) {
    for (size_t i = 0; i < count; ++i) {
      eights[i].are_long != 0 ? ReadDecimals<T, true>(eights[i], read[i])
                              : ReadDecimals<T, false>(eights[i], read[i]);
    }
    for (size_t i = 0; i < count; ++i) {
      const size_t place = eights[i].place;
      const __mmask8 lanes = eights[i].lanes;
      const __mmask8 filled = Above(eights[i].sizes, 0);
      uint32_t wrong = read[i].are_odd | (need_digits & lanes & ~filled);
      if constexpr (std::is_integral_v<T>) {
        wrong |= WriteIntegers(read[i], lanes, filled, substitute, values + place);
      } else {
        wrong |= WriteFloats(read[i], lanes, filled, substitute, values + place);
      }
      for (; wrong != 0; wrong = _blsr_u32(wrong)) missed[misses++] = place + _tzcnt_u32(wrong);
    }
  }
  return misses;
}

template size_t ScanCells(const CellRows&, const int32_t*, int32_t*, uint32_t*);
template size_t ScanCells(const CellRows&, const int64_t*, int64_t*, uint32_t*);
template size_t ScanCells(const CellRows&, const uint64_t*, uint64_t*, uint32_t*);
template size_t ScanCells(const CellRows&, const float*, float*, uint32_t*);
template size_t ScanCells(const CellRows&, const double*, double*, uint32_t*);

}  // namespace tfext::text::avx512

#endif  // __x86_64__
