#include "kernels/core/text/scan/hash_cells.h"

#include <algorithm>
#include <cstring>

#include "kernels/core/base/fingerprint.h"
#include "kernels/core/text/scan/avx2.h"
#include "kernels/core/text/scan/avx512.h"

namespace tfext::text {
namespace {

// Empty cells come at random, and the hash would mispredict their length. So in their place it gets
// eight bytes of whatever follows, and the result is ignored.
void PortableHash(const CellRun& run, size_t first, size_t end, const Buckets buckets, int64_t* out,
                  size_t step) {
  const CellRun cells = run;  // A copy stays in registers, although the loop writes to memory.
  for (size_t i = first; i < end; ++i) {
    const std::string_view cell = cells[i];
    const uint64_t empty = -static_cast<uint64_t>(cell.empty());
    const uint64_t hash = Fingerprint({cell.data(), cell.size() + (empty & 8U)});
    out[i * step] = buckets.Of((hash & ~empty) | (fingerprint::kOfEmpty & empty));
  }
}

#ifdef __x86_64__

using Words [[gnu::vector_size(32)]] = uint64_t;

TFEXT_AVX2_INLINE Words LowProduct(Words one, Words other) {
  return reinterpret_cast<Words>(
      _mm256_mul_epu32(reinterpret_cast<__m256i>(one), reinterpret_cast<__m256i>(other)));
}

// The factors differ only in their low halves.
TFEXT_AVX2_INLINE Words Times(Words words, Words factors) {
  const Words high = Words{} + (fingerprint::kPrime2 >> 32U);
  return LowProduct(words, factors) +
         ((LowProduct(words, high) + LowProduct(words >> 32U, factors)) << 32U);
}

TFEXT_AVX2_INLINE Words RotateRight(Words words, unsigned by) {
  return words >> by | words << (64 - by);
}

TFEXT_AVX2_INLINE Words Fold(Words words) { return words ^ words >> 47U; }

// Four cells on their way through Fingerprint(), for sizes from 4 to 16.
struct Four {
  Words sizes;
  Words first;
  Words second;
};

// Each cell must end at byte 8 of the text or later.
TFEXT_AVX2_INLINE Four Begin(const char* text, const uint32_t* starts, size_t stride) {
  const auto sizes = reinterpret_cast<Words>(SizesOfFour(starts, stride));
  const auto head =
      reinterpret_cast<Words>(LoadFour([=](size_t i) { return text + starts[i * stride]; }));
  const auto back = reinterpret_cast<Words>(
      LoadFour([=](size_t i) { return text + starts[i * stride + 1] - 9; }));
  const Words factors = fingerprint::kPrime2 + 2 * sizes;
  const Words front = head + fingerprint::kPrime2;
  const auto is_short = reinterpret_cast<__m256i>(sizes) < 8;
  return {sizes,
          is_short ? sizes + (head << 32U >> 29U) : Times(RotateRight(back, 37), factors) + front,
          is_short ? back >> 32U : Times(RotateRight(front, 25) + back, factors)};
}

// Returns where it has stopped, which is fewer than four cells from the end.
TFEXT_AVX2 size_t VectorHash(const CellRun& cells, size_t first, const Buckets& buckets,
                             int64_t* out, size_t step) {
  // In one loop, the chain of products would be longer than a processor looks ahead.
  constexpr size_t kChunk = 64;
  Four begun[kChunk / 4];
  alignas(Words) uint64_t hashes[kChunk];
  for (size_t count = 0; (count = std::min(kChunk, (cells.count - first) / 4 * 4)) > 0;
       first += count) {
    for (size_t i = 0; i < count; i += 4) {
      begun[i / 4] = Begin(cells.text, cells.starts + (first + i) * cells.stride, cells.stride);
    }
    uint64_t missed = 0;
    for (size_t i = 0; i < count; i += 4) {
      const auto& [sizes, one, other] = begun[i / 4];
      const Words factors = fingerprint::kPrime2 + 2 * sizes;
      const Words inner = Fold(Times(one ^ other, factors));
      const Words hash = Times(Fold(Times(other ^ inner, factors)), factors);
      const auto size = reinterpret_cast<__m256i>(sizes);
      const Words result = size == 0 ? Words{} + fingerprint::kOfEmpty : hash;
      std::memcpy(hashes + i, &result, sizeof result);
      const __m256i is_other = ((size > 0) & (size < 4)) | (size > 16);
      missed |= static_cast<uint64_t>(_mm256_movemask_pd(_mm256_castsi256_pd(is_other))) << i;
    }
    for (; missed != 0; missed = _blsr_u64(missed)) {
      hashes[_tzcnt_u64(missed)] = fingerprint::OfOtherSizes(cells[first + _tzcnt_u64(missed)]);
    }
    buckets.OfEach(hashes, count, out + first * step, step);
  }
  return first;
}

#endif  // __x86_64__

void HashRun(const CellRun& cells, const Buckets& buckets, Vectors vectors, int64_t* out,
             size_t step) {
  size_t done = 0;
  if (vectors != kNoVectors) {
    while (done < cells.count && cells.starts[done * cells.stride + 1] <= sizeof(uint64_t)) ++done;
    if (done > 0) PortableHash(cells, 0, done, buckets, out, step);
    done = TFEXT_IF_X86(VectorHash(cells, done, buckets, out, step));
  }
  if (done < cells.count) PortableHash(cells, done, cells.count, buckets, out, step);
}

}  // namespace

void HashCells(const CellRows& cells, const Buckets& buckets, Vectors vectors, int64_t* out,
               size_t step) {
#ifdef __x86_64__
  if (vectors == kAvx512) return avx512::HashCells(cells, buckets, out, step);
#endif
  for (size_t row = 0; row < cells.count; ++row) {
    HashRun(cells[row], buckets, vectors, out + row * cells.first.count * step, step);
  }
}

}  // namespace tfext::text
