#include "kernels/core/text/scan/ranks.h"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace tfext::text {
namespace {

constexpr unsigned kPositionBits = 8;
constexpr size_t kShortRow = size_t{1} << kPositionBits;

// A comparison sort of random ids spends its time on mispredicted branches. Counting the smaller
// keys has none. A key is an id with its position in the low bits, which keeps the sort stable.
template <typename Key, size_t kVectorBytes>
[[gnu::always_inline]] inline void RankByCounting(const int64_t* ids, size_t size, int64_t* ranks) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Key;
  constexpr size_t kLanes = kVectorBytes / sizeof(Key);
  constexpr size_t kVectors = 3;
  Key keys[kShortRow + kVectors * kLanes];
  for (size_t i = 0; i < size; ++i) {
    keys[i] = static_cast<Key>(ids[i] << kPositionBits | static_cast<int64_t>(i));
  }
  std::fill_n(keys + size, kVectors * kLanes, Key{0});
  for (size_t first = 0; first < size; first += kVectors * kLanes) {
    Vector a;
    Vector b;
    Vector c;
    std::memcpy(&a, keys + first, sizeof a);
    std::memcpy(&b, keys + first + kLanes, sizeof b);
    std::memcpy(&c, keys + first + 2 * kLanes, sizeof c);
    decltype(a < b) counts[kVectors] = {};
    for (size_t j = 0; j < size; ++j) {
      // A true comparison is -1.
      counts[0] -= keys[j] < a;
      counts[1] -= keys[j] < b;
      counts[2] -= keys[j] < c;
    }
    using Wide [[gnu::vector_size(kLanes * sizeof(int64_t))]] = int64_t;
#pragma GCC unroll 3
    for (size_t i = 0; i < kVectors; ++i) {
      const Wide wide = __builtin_convertvector(counts[i], Wide);
      std::memcpy(ranks + first + i * kLanes, &wide, sizeof wide);
    }
  }
}

void RankBySorting(const int64_t* ids, size_t size, int64_t* ranks) {
  std::vector<std::pair<int64_t, size_t>> order(size);
  for (size_t i = 0; i < size; ++i) order[i] = {ids[i], i};
  std::sort(order.begin(), order.end());
  for (size_t i = 0; i < size; ++i) ranks[order[i].second] = static_cast<int64_t>(i);
}

template <size_t kVectorBytes>
[[gnu::always_inline]] inline void Rank(const int64_t* ids, size_t size, int64_t* ranks) {
  int64_t id_bits = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < size; ++i) id_bits |= ids[i];
  // Baseline x86-64 compares vectors of int32 and of double, but not of int64.
  if (size <= kShortRow && id_bits >> (31 - kPositionBits) == 0) {
    RankByCounting<int32_t, kVectorBytes>(ids, size, ranks);
  } else if (size <= kShortRow && id_bits >> (53 - kPositionBits) == 0) {
    RankByCounting<double, kVectorBytes>(ids, size, ranks);
  } else {
    RankBySorting(ids, size, ranks);
  }
}

#ifdef __x86_64__
[[gnu::target("avx2")]]
#endif
void RankWithWideVectors(const int64_t* ids, size_t size, int64_t* ranks) {
  Rank<32>(ids, size, ranks);
}

}  // namespace

const int64_t* RankIds(const int64_t* ids, size_t size, Vectors vectors, Buffer<int64_t>* room) {
  if (std::is_sorted(ids, ids + size)) return nullptr;
  constexpr size_t kSpareLanes = 24;
  int64_t* const ranks = room->Room(size + kSpareLanes);
  if (vectors != kNoVectors) {
    RankWithWideVectors(ids, size, ranks);
  } else {
    Rank<16>(ids, size, ranks);
  }
  return ranks;
}

}  // namespace tfext::text
