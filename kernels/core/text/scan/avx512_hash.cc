// HashCells() of avx512.h.

#include "kernels/core/text/scan/avx512.h"

#ifdef __x86_64__

#include "kernels/core/base/fingerprint.h"

namespace tfext::text::avx512 {
namespace {

using fingerprint::kPrime0;
using fingerprint::kPrime2;

TFEXT_AVX512_INLINE Words Fold(Words words) { return words ^ words >> 47U; }

TFEXT_AVX512_INLINE Words OfFewerThan4(const Eight& cells) {
  const Words middle = cells.head >> (cells.sizes >> 1U << 3U & 63) & 0xff;
  const Words last = cells.head >> ((cells.sizes - 1) << 3U & 63) & 0xff;
  return Fold(((cells.head & 0xff) + (middle << 8U)) * kPrime2 ^
              (cells.sizes + (last << 2U)) * kPrime0) *
         kPrime2;
}

// Fingerprint(), for sizes up to 16.
TFEXT_AVX512_INLINE Words Fingerprints(const Eight& cells) {
  const Words factors = kPrime2 + (cells.sizes << 1U);
  const Words front = cells.head + kPrime2;
  const Words back = Choose(cells.are_long, cells.back, cells.head);
  const __mmask8 have_8 = Above(cells.sizes, 7);
  const Words one = Choose(have_8, AsWords(_mm512_ror_epi64(Raw(back), 37)) * factors + front,
                           cells.sizes + (cells.head << 32U >> 29U));
  const Words other = Choose(have_8, (AsWords(_mm512_ror_epi64(Raw(front), 25)) + back) * factors,
                             cells.head << (-cells.sizes << 3U & 63) >> 32U);
  Words hashes = Fold((other ^ Fold((one ^ other) * factors)) * factors) * factors;
  if (const auto are_tiny = static_cast<__mmask8>(~Above(cells.sizes - 1, 2)); are_tiny != 0) {
    hashes = Choose(are_tiny, OfFewerThan4(cells), hashes);
  }
  return Choose(Above(cells.sizes, 0), hashes, Each(fingerprint::kOfEmpty));
}

TFEXT_AVX512_INLINE Words LowProduct(Words words, uint64_t factor) {
  return AsWords(_mm512_mul_epu32(Raw(words), Raw(Each(factor))));
}

// Buckets::Of().
TFEXT_AVX512_INLINE Words BucketsOf(Words keys, const Buckets& buckets) {
  const uint64_t count = buckets.count();
  if ((count & (count - 1)) == 0) return keys & (count - 1);
  const uint64_t low = buckets.inverse();
  const uint64_t high = low >> 32U;
  const Words middle = LowProduct(keys >> 32U, low) + (LowProduct(keys, low) >> 32U);
  const Words carried = LowProduct(keys, high) + (middle & UINT32_MAX);
  const Words quotients = LowProduct(keys >> 32U, high) + (middle >> 32U) + (carried >> 32U);
  const Words rests = keys - quotients * count;
  return AsWords(_mm512_min_epu64(Raw(rests), Raw(rests - count)));
}

}  // namespace

TFEXT_AVX512 void HashCells(const CellRows& rows, const Buckets& given, int64_t* out, size_t step) {
  const Buckets buckets = given;  // A copy stays in registers, although the loops write to memory.
  Eights loader(rows);
  Eight eights[Eights::kMost];
  Words hashes[Eights::kMost];
  while (const size_t count = loader.Next(eights)) {
    for (size_t i = 0; i < count; ++i) hashes[i] = Fingerprints(eights[i]);
    for (size_t i = 0; i < count; ++i) {
      const Eight& cells = eights[i];
      for (uint32_t left = Above(cells.sizes, 16); left != 0; left = _blsr_u32(left)) {
        const size_t lane = _tzcnt_u32(left);
        hashes[i][lane] = fingerprint::OfOtherSizes(rows.Cell(cells.place + lane));
      }
      hashes[i] = BucketsOf(hashes[i], buckets);
      int64_t* const place = out + cells.place * step;
      if (step == 1) {
        _mm512_mask_storeu_epi64(place, cells.lanes, Raw(hashes[i]));
        continue;
      }
      for (size_t lane = 0, lanes = _mm_popcnt_u32(cells.lanes); lane < lanes; ++lane) {
        place[lane * step] = static_cast<int64_t>(hashes[i][lane]);
      }
    }
  }
}

}  // namespace tfext::text::avx512

#endif  // __x86_64__
