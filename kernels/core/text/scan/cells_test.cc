// The vector code for runs of cells, against its portable twins.

#include <gtest/gtest.h>

#include <random>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/fingerprint.h"
#include "kernels/core/text/scan/hash_cells.h"
#include "kernels/core/text/scan/numbers.h"

namespace tfext::text {
namespace {

// The cells of a random table. Each has up to `longest` of the `letters`.
class RandomCells {
 public:
  RandomCells(std::mt19937* random, std::string_view letters, size_t longest)
      : stride_(1 + (*random)() % 3), count_((*random)() % 150) {
    for (size_t i = 0; i < count_ * stride_; ++i) {
      for (size_t left = (*random)() % (longest + 1); left > 0; --left) {
        text_ += letters[(*random)() % letters.size()];
      }
      text_ += ',';
      starts_.push_back(text_.size());
    }
    text_.append(kTextPadding, '7');
  }

  CellRun run() const { return {text_.data(), starts_.data(), stride_, count_}; }

 private:
  size_t stride_;
  size_t count_;
  std::string text_;
  std::vector<uint32_t> starts_ = {0};
};

TEST(HashCells, GivesEachCellsFingerprint) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (size_t round = 0; round < 400; ++round) {
    const RandomCells table(&random, "ab0\xff\x80", round % 40);
    const CellRun cells = table.run();
    const uint64_t count = round % 2 == 0 ? uint64_t{1} << round % 63 : 1 + random();
    for (const bool vectors : {false, HasVectors()}) {
      std::vector<int64_t> found(2 * cells.count, -1);
      std::vector<int64_t> expected = found;
      HashCells(cells, Buckets(count), vectors, found.data(), 2);
      for (size_t i = 0; i < cells.count; ++i) {
        expected[2 * i] = static_cast<int64_t>(Fingerprint(cells[i]) % count);
      }
      ASSERT_EQ(found, expected) << round;
    }
  }
}

template <typename T>
class ScanCellsOf : public testing::Test {};
using NumberTypes = testing::Types<int32_t, int64_t, uint64_t, float, double>;
TYPED_TEST_SUITE(ScanCellsOf, NumberTypes);

TYPED_TEST(ScanCellsOf, ReadsWhatParseNumberReadsOrLeavesItToThat) {
  if (!HasVectors()) GTEST_SKIP();
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  const TypeParam fallback = 42;
  for (size_t round = 0; round < 400; ++round) {
    const bool has_digits_only = round % 3 == 0;
    const RandomCells table(&random, has_digits_only ? "0123456789" : "00123456789.-e", round % 20);
    const CellRun cells = table.run();
    std::vector<TypeParam> values(cells.count + kSpareValues);
    std::vector<uint32_t> missed(cells.count);
    missed.resize(ScanCells(cells, &fallback, values.data(), missed.data()));
    if (has_digits_only && round % 20 <= 7) {
      EXPECT_TRUE(missed.empty()) << round;
    }
    for (size_t i = 0; i < cells.count; ++i) {
      if (std::binary_search(missed.begin(), missed.end(), i)) continue;
      TypeParam expected = fallback;
      ASSERT_TRUE(cells[i].empty() || ParseNumber(cells[i], &expected) == NumberError::kNone)
          << cells[i];
      // As bytes, which tells -0 from 0.
      std::string bytes[2];
      Append(values[i], &bytes[0]);
      Append(expected, &bytes[1]);
      ASSERT_EQ(bytes[0], bytes[1]) << cells[i];
    }
  }
}

}  // namespace
}  // namespace tfext::text
