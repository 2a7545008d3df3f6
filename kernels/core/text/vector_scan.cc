#include "kernels/core/text/vector_scan.h"

#include <cstdlib>
#include <limits>
#include <type_traits>

#include "kernels/core/text/numbers.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tfext {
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

#define TFEXT_AVX2 [[gnu::target("avx2,bmi,bmi2,popcnt")]]
#define TFEXT_AVX2_INLINE [[gnu::always_inline]] TFEXT_AVX2 inline

TFEXT_AVX2_INLINE __m128i Load16(const void* at) {
  return _mm_loadu_si128(static_cast<const __m128i*>(at));
}

TFEXT_AVX2_INLINE __m256i Load32(const void* at) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(at));
}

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

TFEXT_AVX2 size_t VectorFindAll(char byte, const char* text, uint32_t begin, uint32_t end,
                                uint32_t* offsets) {
  const __m256i wanted = _mm256_set1_epi8(byte);
  uint32_t* out = offsets;
  for (uint32_t at = begin; at < end; at += 64) {
    uint64_t found = Matches(Load32(text + at), wanted) |
                     uint64_t{Matches(Load32(text + at + 32), wanted)} << 32U;
    found = _bzhi_u64(found, end - at < 64 ? end - at : 64);
    uint32_t* const next = out + _mm_popcnt_u64(found);
    // Writing a few too many is cheaper than mispredicting how many there are.
    do {
#pragma GCC unroll 10
      for (int i = 0; i < 10; ++i, found = _blsr_u64(found)) *out++ = at + 1 + _tzcnt_u64(found);
    } while (found != 0);
    out = next;
  }
  return out - offsets;
}

constexpr size_t kLanes = 16;

// Loaded at n, a shuffle that moves the first n bytes to the end, and puts zeros before them.
constexpr int8_t kToTheEnd[2 * kLanes] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                          -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,
                                          6,  7,  8,  9,  10, 11, 12, 13, 14, 15};
// Loaded at n and added to that, it closes the gap of a point that has n digits behind it.
constexpr int8_t kOverThePoint[2 * kLanes] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                              -1, -1, -1, -1, -1, -1, -1, -1};
// By sign and number of decimals, where 16 stands for no point.
constexpr double kDivisors[2][kLanes + 1] = {
    {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1},
    {-1e0, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7, -1e8, -1e9, -1e10, -1e11, -1e12, -1e13, -1e14,
     -1e15, -1}};

// The number that 16 digits spell.
TFEXT_AVX2_INLINE uint64_t Combine(__m128i digits) {
  const __m128i twos = _mm_maddubs_epi16(digits, _mm_set1_epi16(0x010a));
  const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(0x00010064));
  const __m128i eights = _mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(0x00012710));
  const uint64_t halves = _mm_cvtsi128_si64(eights);
  return (halves & 0xffffffffU) * 100000000 + (halves >> 32U);
}

// Whether every byte is at most 9.
TFEXT_AVX2_INLINE bool AreDigits(__m128i digits) {
  return _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(0x7f - 9))) == 0;
}

// `size` is at most 16.
TFEXT_AVX2_INLINE bool ReadDigits(const char* at, size_t size, uint64_t* number) {
  const __m128i digits =
      _mm_shuffle_epi8(_mm_sub_epi8(Load16(at), _mm_set1_epi8('0')), Load16(kToTheEnd + size));
  *number = Combine(digits);
  return AreDigits(digits);
}

// With kMayBeEmpty, no bytes at all are read as 0. Signs, lengths and points are random in real
// data, so nothing here branches on them.
template <bool kMayBeEmpty, typename T>
TFEXT_AVX2_INLINE bool ReadNumber(const char* at, size_t whole_size, T* value) {
  const size_t negative = *at == '-' ? 1 : 0;
  at += negative;
  const size_t size = whole_size - negative;
  if (size > kLanes) return false;
  const size_t least = kMayBeEmpty && whole_size == 0 ? 0 : 1;
  if constexpr (std::is_integral_v<T>) {
    uint64_t number = 0;
    const bool read = ReadDigits(at, size, &number);
    *value = static_cast<T>((number ^ -negative) + negative);
    return read && size >= least && number <= uint64_t{std::numeric_limits<T>::max()};
  } else {
    const __m128i bytes = Load16(at);
    const uint32_t points = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('.')));
    const size_t point = _tzcnt_u32(points);
    // Without a point the difference wraps around.
    const size_t behind = size - 1 - point;
    const size_t decimals = behind < kLanes ? behind : kLanes;
    const __m128i shuffle =
        _mm_add_epi8(Load16(kToTheEnd + size), Load16(kOverThePoint + decimals));
    const __m128i digits = _mm_shuffle_epi8(_mm_sub_epi8(bytes, _mm_set1_epi8('0')), shuffle);
    const uint64_t number = Combine(digits);
    // With a point there are at most 15 digits, so both operands are exact. Without, only the
    // conversion rounds. Either way the result is the correctly rounded double.
    const double quotient =
        static_cast<double>(static_cast<int64_t>(number)) / kDivisors[negative][decimals];
    *value = static_cast<T>(quotient);
    return AreDigits(digits) && size + (decimals >> 4U) > least && !RoundsTwice<T>(quotient);
  }
}

TFEXT_AVX2_INLINE bool ReadId(const char* at, size_t size, const TokenRun& run, int64_t* id) {
  uint64_t number = 0;
  if (size - 1 >= kLanes || !ReadDigits(at, size, &number)) return false;
  *id = static_cast<int64_t>(number - run.base);
  return number - run.base < run.limit;
}

// A token of 32 bytes or more has the size 32, and is refused.
TFEXT_AVX2 size_t VectorScanIds(TokenRun* place, int64_t* ids) {
  TokenRun run = *place;
  const __m256i delimiters = _mm256_set1_epi8(run.delimiter);
  size_t count = 0;
  for (; run.at < run.end; ++count) {
    const size_t size = _tzcnt_u32(Matches(Load32(run.at), delimiters));
    if (!ReadId(run.at, size, run, ids + count)) break;
    run.at += size + 1;
  }
  place->at = run.at;
  return count;
}

template <typename T>
TFEXT_AVX2 size_t VectorScanPairs(TokenRun* place, int64_t* ids, T* values) {
  TokenRun run = *place;
  const __m256i delimiters = _mm256_set1_epi8(run.delimiter);
  const __m256i colons = _mm256_set1_epi8(run.colon);
  size_t count = 0;
  for (; run.at < run.end; ++count) {
    const __m256i bytes = Load32(run.at);
    const size_t size = _tzcnt_u32(Matches(bytes, delimiters));
    const size_t colon = _tzcnt_u32(Matches(bytes, colons));
    if (size == 32 || !ReadId(run.at, colon, run, ids + count) ||
        !ReadNumber<false>(run.at + colon + 1, size - colon - 1, values + count)) {
      break;
    }
    run.at += size + 1;
  }
  place->at = run.at;
  return count;
}

template <typename T>
TFEXT_AVX2 size_t VectorScanValues(TokenRun* place, size_t most, T* values) {
  TokenRun run = *place;
  const __m256i delimiters = _mm256_set1_epi8(run.delimiter);
  size_t count = 0;
  for (; run.at < run.end && count < most; ++count) {
    const size_t size = _tzcnt_u32(Matches(Load32(run.at), delimiters));
    if (!ReadNumber<false>(run.at, size, values + count)) break;
    run.at += size + 1;
  }
  place->at = run.at;
  return count;
}

template <bool kMayBeEmpty, typename T>
TFEXT_AVX2 size_t VectorScanCells(CellRun cells, T fallback, T* values, size_t step,
                                  uint32_t* missed) {
  size_t misses = 0;
  T choices[2] = {0, fallback};
  for (uint32_t i = 0; i < cells.count; ++i, cells.starts += cells.stride, values += step) {
    const size_t size = cells.starts[1] - cells.starts[0] - 1;
    if (!ReadNumber<kMayBeEmpty>(cells.text + cells.starts[0], size, &choices[0])) {
      missed[misses++] = i;
    }
    *values = choices[kMayBeEmpty && size == 0 ? 1 : 0];
  }
  return misses;
}

#define TFEXT_IF_X86(call) (call)
#else
#define TFEXT_IF_X86(call) (std::abort(), 0)
#endif  // __x86_64__

}  // namespace

bool HasVectors() {
#ifdef __x86_64__
  static const bool has = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                          __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  return has;
#else
  return false;
#endif
}

const char* FindLineEndOr(char other, const char* at, const char* end,
                          [[maybe_unused]] bool vectors) {
#ifdef __x86_64__
  if (vectors) return VectorFindLineEndOr(other, at, end);
#endif
  return PortableFindLineEndOr(other, at, end);
}

size_t FindAll(char byte, const char* text, uint32_t begin, uint32_t end, uint32_t* offsets,
               bool vectors) {
  return vectors ? TFEXT_IF_X86(VectorFindAll(byte, text, begin, end, offsets))
                 : PortableFindAll(byte, text, begin, end, offsets);
}

size_t ScanIds(TokenRun* run, int64_t* ids) { return TFEXT_IF_X86(VectorScanIds(run, ids)); }

template <typename T>
size_t ScanPairs(TokenRun* run, int64_t* ids, T* values) {
  return TFEXT_IF_X86(VectorScanPairs(run, ids, values));
}

template <typename T>
size_t ScanValues(TokenRun* run, size_t most, T* values) {
  return TFEXT_IF_X86(VectorScanValues(run, most, values));
}

template <typename T>
size_t ScanCells(const CellRun& cells, const T* fallback, T* values, size_t step,
                 uint32_t* missed) {
  return TFEXT_IF_X86(fallback != nullptr
                          ? VectorScanCells<true>(cells, *fallback, values, step, missed)
                          : VectorScanCells<false>(cells, T{0}, values, step, missed));
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TFEXT_INSTANTIATE(T)                          \
  template size_t ScanPairs(TokenRun*, int64_t*, T*); \
  template size_t ScanValues(TokenRun*, size_t, T*);  \
  template size_t ScanCells(const CellRun&, const T*, T*, size_t, uint32_t*)
// NOLINTEND(bugprone-macro-parentheses)

TFEXT_INSTANTIATE(int32_t);
TFEXT_INSTANTIATE(int64_t);
TFEXT_INSTANTIATE(float);
TFEXT_INSTANTIATE(double);

}  // namespace tfext
