#include "kernels/core/capture/timeline/recency_map.h"

#include <gtest/gtest.h>

#include <list>

namespace tfext::capture {
namespace {

TEST(RecencyMap, AgreesWithAPlainListThroughGrowthAndErasure) {
  RecencyMap<uint64_t, int> map;
  std::list<std::pair<uint64_t, int>> expected;
  for (int step = 0; step < 20000; ++step) {
    const uint64_t draw = HashOf<uint64_t>(step, 1);
    const uint64_t key = draw % 300;
    const auto known = std::find_if(expected.begin(), expected.end(),
                                    [&](const auto& entry) { return entry.first == key; });
    const auto found = map.Find(key);
    ASSERT_EQ(found == map.end(), known == expected.end());
    if (known != expected.end()) expected.erase(known);
    if ((draw >> 40U) % 3 != 0) {
      map.Use(key)->second = step;
      expected.emplace_back(key, step);
    } else if (found != map.end()) {
      map.Erase(found);
    }
  }
  decltype(expected) found;
  map.ForEach([&](const auto& pair) { found.push_back(pair); });
  EXPECT_EQ(found, expected);
  EXPECT_EQ(map.size(), expected.size());
}

}  // namespace
}  // namespace tfext::capture
