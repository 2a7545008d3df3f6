#include "kernels/core/text/scan/vector_scan.h"

#include <algorithm>
#include <array>

#include "kernels/core/text/scan/avx2.h"
#include "kernels/core/text/scan/avx512.h"
#include "kernels/core/text/scan/turns.h"

namespace tfext::text {
namespace {

const char* PortableFindLineEndOr(char other, const char* at, const char* end) {
  while (at != end && *at != '\n' && *at != '\r' && *at != other) ++at;
  return at;
}

size_t PortableFindAll(char byte, const char* text, uint32_t begin, uint32_t end,
                       uint32_t* offsets) {
  size_t count = 0;
  for (uint32_t i = begin; i < end; ++i) {
    offsets[count] = i + 1;
    count += text[i] == byte ? 1 : 0;
  }
  return count;
}

#ifdef __x86_64__

TFEXT_AVX2_INLINE uint32_t Matches(__m256i bytes, __m256i wanted) {
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, wanted));
}

TFEXT_AVX2 const char* VectorFindLineEndOr(char other, const char* at, const char* end) {
  const __m256i others = _mm256_set1_epi8(other);
  for (; end - at >= 32; at += 32) {
    const __m256i bytes = Load32(at);
    const __m256i ends = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\n')) |
                         _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\r'));
    const uint32_t found = _mm256_movemask_epi8(ends | _mm256_cmpeq_epi8(bytes, others));
    if (found != 0) return at + _tzcnt_u32(found);
  }
  return PortableFindLineEndOr(other, at, end);
}

// A bit for each of the first `size` bytes, up to 64, that is the wanted one.
TFEXT_AVX2_INLINE uint64_t Matches64(const char* at, uint32_t size, __m256i wanted) {
  const uint64_t found = Matches(Load32(at), wanted) | uint64_t{Matches(Load32(at + 32), wanted)}
                                                           << 32U;
  return _bzhi_u64(found, std::min(size, 64U));
}

// For each byte, the places of its bits, one in each byte of a word.
constexpr std::array<uint64_t, 256> kPlacesOfBits = [] {
  std::array<uint64_t, 256> places{};
  for (unsigned byte = 0; byte < places.size(); ++byte) {
    for (unsigned bit = 8; bit-- > 0;) {
      if ((byte >> bit & 1U) != 0) places[byte] = places[byte] << 8U | bit;
    }
  }
  return places;
}();

// Writes `base` plus the place of each bit, and returns where they end. Writing a few too many is
// cheaper than mispredicting how many there are.
TFEXT_AVX2_INLINE uint32_t* ListBits(uint64_t bits, uint32_t base, uint32_t* out) {
  constexpr int kFew = 4;
  uint32_t* const end = out + _mm_popcnt_u64(bits);
  if (end - out <= kFew) {
#pragma GCC unroll 4
    for (int i = 0; i < kFew; ++i, bits = _blsr_u64(bits)) out[i] = base + _tzcnt_u64(bits);
    return end;
  }
  __m256i bases = _mm256_set1_epi32(static_cast<int>(base));
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i, bits >>= 8U) {
    const auto* const places = reinterpret_cast<const __m128i*>(&kPlacesOfBits[bits & 0xffU]);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                        _mm256_add_epi32(bases, _mm256_cvtepu8_epi32(_mm_loadl_epi64(places))));
    out += _mm_popcnt_u32(bits & 0xffU);
    bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
  }
  return end;
}

TFEXT_AVX2 size_t VectorFindAll(char byte, const char* text, uint32_t begin, uint32_t end,
                                uint32_t* offsets) {
  const __m256i wanted = _mm256_set1_epi8(byte);
  uint32_t* out = offsets;
  for (uint32_t at = begin; at < end; at += 64) {
    out = ListBits(Matches64(text + at, end - at, wanted), at + 1, out);
  }
  return out - offsets;
}

TFEXT_AVX2 size_t VectorFindPairs(char colon, char delimiter, const char* text, uint32_t size,
                                  uint32_t* offsets) {
  const __m256i colon_bytes = _mm256_set1_epi8(colon);
  const __m256i delimiter_bytes = _mm256_set1_epi8(delimiter);
  uint32_t* out = offsets;
  Turns turns;
  for (uint32_t at = 0; at < size; at += 64) {
    const uint64_t colons = Matches64(text + at, size - at, colon_bytes);
    const uint64_t delimiters = Matches64(text + at, size - at, delimiter_bytes);
    turns.Add(colons, delimiters);
    out = ListBits(colons | delimiters, at + 1, out);
  }
  return turns.are_taken() ? out - offsets : 0;
}

#endif  // __x86_64__

}  // namespace

Vectors BestVectors(Vectors most) {
  static const Vectors best = [] {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
      // This leaves out the first processors with AVX-512, whose clocks it slows down.
      const bool has_all =
          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
          __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
      return has_all ? kAvx512 : kAvx2;
    }
#endif
    return kNoVectors;
  }();
  return std::min(best, most);
}

const char* FindLineEndOr(char other, const char* at, const char* end,
                          [[maybe_unused]] Vectors vectors) {
#ifdef __x86_64__
  if (vectors == kAvx512) return avx512::FindLineEndOr(other, at, end);
  if (vectors == kAvx2) return VectorFindLineEndOr(other, at, end);
#endif
  return PortableFindLineEndOr(other, at, end);
}

size_t FindAll(char byte, const char* text, uint32_t begin, uint32_t end, uint32_t* offsets,
               Vectors vectors) {
  if (vectors == kAvx512) return TFEXT_IF_X86(avx512::FindAll(byte, text, begin, end, offsets));
  return vectors == kAvx2 ? TFEXT_IF_X86(VectorFindAll(byte, text, begin, end, offsets))
                          : PortableFindAll(byte, text, begin, end, offsets);
}

size_t FindPairs(char colon, char delimiter, const char* text, uint32_t size, uint32_t* offsets,
                 Vectors vectors) {
  return vectors == kAvx512 ? TFEXT_IF_X86(avx512::FindPairs(colon, delimiter, text, size, offsets))
                            : TFEXT_IF_X86(VectorFindPairs(colon, delimiter, text, size, offsets));
}

}  // namespace tfext::text
