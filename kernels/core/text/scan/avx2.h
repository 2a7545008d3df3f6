// What the files with loops in AVX2 share. They run only where BestVectors() allows.

#ifndef KERNELS_CORE_TEXT_SCAN_AVX2_H_
#define KERNELS_CORE_TEXT_SCAN_AVX2_H_

#ifdef __x86_64__

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "kernels/core/base/bytes.h"

#define TFEXT_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#define TFEXT_AVX2_INLINE [[gnu::always_inline]] TFEXT_AVX2 inline
#define TFEXT_IF_X86(call) (call)

namespace tfext::text {

TFEXT_AVX2_INLINE __m128i Load16(const void* at) {
  return _mm_loadu_si128(static_cast<const __m128i*>(at));
}

TFEXT_AVX2_INLINE __m256i Load32(const void* at) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(at));
}

TFEXT_AVX2_INLINE __m256i Bytes(int byte) { return _mm256_set1_epi8(static_cast<char>(byte)); }

// Eight bytes from each of four places. The gather instruction is slower on many processors.
template <typename Place>
TFEXT_AVX2_INLINE __m256i LoadFour(const Place& place) {
  const auto word = [&](size_t i) {
    return Load<int64_t>(reinterpret_cast<const char*>(place(i)));
  };
  return _mm256_blend_epi32(
      _mm256_blend_epi32(_mm256_set1_epi64x(word(0)), _mm256_set1_epi64x(word(1)), 0x0c),
      _mm256_blend_epi32(_mm256_set1_epi64x(word(2)), _mm256_set1_epi64x(word(3)), 0xc0), 0xf0);
}

// Of four cells of a CellRun.
TFEXT_AVX2_INLINE __m256i SizesOfFour(const uint32_t* starts, size_t stride) {
  const __m256i pairs = LoadFour([=](size_t i) { return starts + i * stride; });
  return _mm256_srli_epi64(pairs - _mm256_slli_epi64(pairs, 32), 32) - 1;
}

}  // namespace tfext::text

#else

#include <cstdlib>

#define TFEXT_IF_X86(call) (std::abort(), 0)

#endif  // __x86_64__

#endif  // KERNELS_CORE_TEXT_SCAN_AVX2_H_
