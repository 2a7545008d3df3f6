// The loops in AVX-512, and what they share. They run only where BestVectors() is kAvx512, and are
// called through their namesakes in vector_scan.h and hash_cells.h.

#ifndef KERNELS_CORE_TEXT_SCAN_AVX512_H_
#define KERNELS_CORE_TEXT_SCAN_AVX512_H_

#ifdef __x86_64__

// GCC 12 warns of this wrongly inside its own intrinsics.
#pragma GCC diagnostic ignored "-Wuninitialized"

#include <immintrin.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/core/base/bytes.h"
#include "kernels/core/text/scan/buckets.h"
#include "kernels/core/text/scan/vector_scan.h"

#define TFEXT_AVX512 \
  [[gnu::target("avx512bw,avx512cd,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")]]
#define TFEXT_AVX512_INLINE [[gnu::always_inline]] TFEXT_AVX512 inline

namespace tfext::text::avx512 {

TFEXT_AVX512 const char* FindLineEndOr(char other, const char* at, const char* end);
TFEXT_AVX512 size_t FindAll(char byte, const char* text, uint32_t begin, uint32_t end,
                            uint32_t* offsets);
TFEXT_AVX512 size_t FindPairs(char colon, char delimiter, const char* text, uint32_t size,
                              uint32_t* offsets);
template <typename T>
TFEXT_AVX512 size_t ScanCells(const CellRows& rows, const T* fallback, T* values, uint32_t* missed);
TFEXT_AVX512 void HashCells(const CellRows& rows, const Buckets& buckets, int64_t* out,
                            size_t step);

using Words [[gnu::vector_size(64)]] = uint64_t;

TFEXT_AVX512_INLINE __m512i Raw(Words words) { return reinterpret_cast<__m512i>(words); }
TFEXT_AVX512_INLINE Words AsWords(__m512i raw) { return reinterpret_cast<Words>(raw); }
TFEXT_AVX512_INLINE Words Each(uint64_t word) { return Words{} + word; }
TFEXT_AVX512_INLINE __m512i Bytes(int byte) { return _mm512_set1_epi8(static_cast<char>(byte)); }

TFEXT_AVX512_INLINE __mmask8 Above(Words words, uint64_t limit) {
  return _mm512_cmpgt_epu64_mask(Raw(words), Raw(Each(limit)));
}
TFEXT_AVX512_INLINE Words Choose(__mmask8 lanes, Words these, Words others) {
  return AsWords(_mm512_mask_blend_epi64(lanes, Raw(others), Raw(these)));
}

// Eight bytes from each of `count` places, and then the last again. The gather instruction is
// slower on many processors.
template <typename Place>
TFEXT_AVX512_INLINE Words LoadEach(size_t count, const Place& place) {
  __m512i words = _mm512_setzero_si512();
#pragma GCC unroll 8
  for (size_t i = 0; i < 8; ++i) {
    const auto* const at = reinterpret_cast<const char*>(place(std::min(i, count - 1)));
    words = _mm512_mask_set1_epi64(words, 1U << i, Load<int64_t>(at));
  }
  return AsWords(words);
}

constexpr uint32_t kWindow = 128;
static_assert(kWindow <= kTextPadding);

// Eight bytes from each offset in text of `size` bytes, which is at most two windows.
TFEXT_AVX512_INLINE Words Pick(const char* text, uint32_t size, Words offsets) {
  const __m512i lowest = _mm512_set4_epi32(0x08080808, 0x08080808, 0, 0);
  const __m512i places =
      _mm512_add_epi8(_mm512_shuffle_epi8(Raw(offsets), lowest), Raw(Each(0x0706050403020100)));
  const __m512i first =
      _mm512_permutex2var_epi8(_mm512_loadu_si512(text), places, _mm512_loadu_si512(text + 64));
  if (size <= kWindow) return AsWords(first);
  const __m512i second = _mm512_permutex2var_epi8(_mm512_loadu_si512(text + kWindow), places,
                                                  _mm512_loadu_si512(text + kWindow + 64));
  return AsWords(_mm512_mask_blend_epi8(_mm512_movepi8_mask(places), first, second));
}

// Up to eight cells, one in each lane. The other lanes hold empty cells.
struct Eight {
  // The number of the first.
  size_t place;
  __mmask8 lanes;
  // The cells of more than eight bytes.
  __mmask8 are_long;
  Words sizes;
  // A cell's first eight bytes, and if it is long its last. A short one is followed by anything.
  Words head;
  Words back;
};

// The cells of a run from `first` on.
TFEXT_AVX512_INLINE void LoadEight(const CellRun& run, size_t first, Eight& cells) {
  const size_t count = std::min<size_t>(run.count - first, 8);
  const size_t stride = run.stride;
  const uint32_t* const starts = run.starts + first * stride;
  cells.lanes = static_cast<__mmask8>(_bzhi_u32(0xff, count));
  Words begins;
  Words ends;
  if (stride == 1) {
    begins = AsWords(_mm512_cvtepu32_epi64(_mm256_maskz_loadu_epi32(cells.lanes, starts)));
    ends = AsWords(_mm512_cvtepu32_epi64(_mm256_maskz_loadu_epi32(cells.lanes, starts + 1)));
  } else {
    const Words both = stride == 2 ? AsWords(_mm512_maskz_loadu_epi64(cells.lanes, starts))
                                   : LoadEach(count, [=](size_t i) { return starts + i * stride; });
    begins = both & UINT32_MAX;
    ends = both >> 32U;
  }
  cells.sizes = Choose(cells.lanes, ends - begins - 1, Words{});
  cells.are_long = Above(cells.sizes, 8);
  const char* const text = run.text;
  if (const uint32_t span = starts[(count - 1) * stride + 1] - starts[0]; span <= 2 * kWindow) {
    cells.back = cells.head = Pick(text + starts[0], span, begins - starts[0]);
    if (cells.are_long != 0) cells.back = Pick(text + starts[0], span, ends - 9 - starts[0]);
  } else {
    cells.back = cells.head = LoadEach(count, [=](size_t i) { return text + starts[i * stride]; });
    if (cells.are_long != 0) {
      cells.back = LoadEach(count, [=](size_t i) {
        return text + std::max<uint32_t>(starts[i * stride + 1], 9) - 9;
      });
    }
  }
}

// Loads all cells, some dozens at a time. Each later step then has a loop of its own over those,
// since the whole chain of steps would be longer than a processor looks ahead.
class Eights {
 public:
  static constexpr size_t kMost = 8;

  explicit Eights(const CellRows& rows) : rows_(rows) {}

  // Fills up to kMost, and returns how many.
  TFEXT_AVX512_INLINE size_t Next(Eight* eights) {
    size_t count = 0;
    for (; count < kMost && row_ < rows_.count && rows_.first.count > 0; ++count) {
      eights[count].place = row_ * rows_.first.count + first_;
      LoadEight(rows_[row_], first_, eights[count]);
      first_ += 8;
      if (first_ < rows_.first.count) continue;
      first_ = 0;
      ++row_;
    }
    return count;
  }

 private:
  const CellRows rows_;
  size_t row_ = 0;
  size_t first_ = 0;
};

}  // namespace tfext::text::avx512

#endif  // __x86_64__

#endif  // KERNELS_CORE_TEXT_SCAN_AVX512_H_
