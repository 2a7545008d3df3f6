#include "kernels/core/engine/permutation.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace tfext::engine {
namespace {

TEST(Permutation, IsOneAtEverySize) {
  for (const uint64_t size : {1, 2, 255, 256, 257, 1025}) {
    const Permutation permutation(size, 3, 4);
    std::set<uint64_t> seen;
    for (uint64_t i = 0; i < size; ++i) seen.insert(permutation(i));
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

TEST(Permutation, MakesEveryOrderOfATinyDatasetEquallyLikely) {
  std::map<std::pair<uint64_t, uint64_t>, int> counts;
  for (uint64_t epoch = 0; epoch < 6000; ++epoch) {
    const Permutation permutation(3, 0, epoch);
    ++counts[{permutation(0), permutation(1)}];
  }
  EXPECT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);
}

}  // namespace
}  // namespace tfext::engine
