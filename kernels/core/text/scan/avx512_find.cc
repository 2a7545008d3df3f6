// The searches of avx512.h.

#include "kernels/core/text/scan/avx512.h"

#ifdef __x86_64__

#include "kernels/core/text/scan/turns.h"

namespace tfext::text::avx512 {
namespace {

// A bit for each of the first `size` bytes, up to 64, that is the wanted one.
TFEXT_AVX512_INLINE uint64_t Matches(const char* at, uint32_t size, char wanted) {
  return _bzhi_u64(_mm512_cmpeq_epi8_mask(_mm512_loadu_si512(at), Bytes(wanted)),
                   std::min(size, 64U));
}

TFEXT_AVX512_INLINE void ListSixteen(__m128i places, uint32_t base, uint32_t* out) {
  _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(places),
                                            _mm512_set1_epi32(static_cast<int>(base))));
}

// Writes `base` plus the place of each bit, and returns where they end. Writing some too many is
// cheaper than mispredicting how many there are.
TFEXT_AVX512_INLINE uint32_t* ListBits(uint64_t bits, uint32_t base, uint32_t* out) {
  const Words all = Words{0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808 + 0x0706050403020100;
  const __m512i places = _mm512_mask_compress_epi8(Raw(all), bits, Raw(all));
  const int64_t count = _mm_popcnt_u64(bits);
  ListSixteen(_mm512_castsi512_si128(places), base, out);
  ListSixteen(_mm512_extracti32x4_epi32(places, 1), base, out + 16);
  if (count > 32) {
    ListSixteen(_mm512_extracti32x4_epi32(places, 2), base, out + 32);
    ListSixteen(_mm512_extracti32x4_epi32(places, 3), base, out + 48);
  }
  return out + count;
}

TFEXT_AVX512_INLINE uint64_t LineEndsOr(char other, __m512i bytes) {
  return _mm512_cmpeq_epi8_mask(bytes, Bytes('\n')) | _mm512_cmpeq_epi8_mask(bytes, Bytes('\r')) |
         _mm512_cmpeq_epi8_mask(bytes, Bytes(other));
}

}  // namespace

TFEXT_AVX512 const char* FindLineEndOr(char other, const char* at, const char* end) {
  for (; end - at >= 64; at += 64) {
    if (const uint64_t found = LineEndsOr(other, _mm512_loadu_si512(at)); found != 0) {
      return at + _tzcnt_u64(found);
    }
  }
  const uint64_t rest = _bzhi_u64(UINT64_MAX, end - at);
  return at + _tzcnt_u64(LineEndsOr(other, _mm512_maskz_loadu_epi8(rest, at)) | ~rest);
}

TFEXT_AVX512 size_t FindAll(char byte, const char* text, uint32_t begin, uint32_t end,
                            uint32_t* offsets) {
  uint32_t* out = offsets;
  for (uint32_t at = begin; at < end; at += 64) {
    out = ListBits(Matches(text + at, end - at, byte), at + 1, out);
  }
  return out - offsets;
}

TFEXT_AVX512 size_t FindPairs(char colon, char delimiter, const char* text, uint32_t size,
                              uint32_t* offsets) {
  uint32_t* out = offsets;
  Turns turns;
  for (uint32_t at = 0; at < size; at += 64) {
    const uint64_t colons = Matches(text + at, size - at, colon);
    const uint64_t delimiters = Matches(text + at, size - at, delimiter);
    turns.Add(colons, delimiters);
    out = ListBits(colons | delimiters, at + 1, out);
  }
  return turns.are_taken() ? out - offsets : 0;
}

}  // namespace tfext::text::avx512

#endif  // __x86_64__
