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
      : stride_(1 + (*random)() % 3), count_((*random)() % 150), rows_(1 + (*random)() % 3) {
    // Some tables have more columns between the cells than the vectors see at once.
    if ((*random)() % 5 == 0) stride_ = 20;
    for (size_t i = 0; i < rows_ * (count_ * stride_ + 1); ++i) {
      for (size_t left = (*random)() % (longest + 1); left > 0; --left) {
        text_ += letters[(*random)() % letters.size()];
      }
      text_ += ',';
      starts_.push_back(text_.size());
    }
    text_.append(kTextPadding - 1, '7');
    exact_.assign(text_.begin(), text_.end());
  }

  CellRows rows() const {
    return {{exact_.data(), starts_.data(), stride_, count_}, count_ * stride_ + 1, rows_};
  }
  size_t size() const { return rows_ * count_; }
  std::string_view operator[](size_t i) const { return rows()[i / count_][i % count_]; }

 private:
  size_t stride_;
  size_t count_;
  size_t rows_;
  std::string text_;
  // With no spare memory behind it, so that the sanitizer sees a read past the padding.
  std::vector<char> exact_;
  std::vector<uint32_t> starts_ = {0};
};

TEST(HashCells, GivesEachCellsFingerprint) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (size_t round = 0; round < 400; ++round) {
    const RandomCells cells(&random, "ab0\xff\x80", round % 40);
    const uint64_t count = round % 2 == 0 ? uint64_t{1} << round % 63
                                          : 1 + (uint64_t{random()} << round % 31) + random() % 9;
    const size_t step = 1 + round % 3;
    for (const Vectors most : {kNoVectors, kAvx2, kAvx512}) {
      std::vector<int64_t> found(step * cells.size(), -1);
      std::vector<int64_t> expected = found;
      HashCells(cells.rows(), Buckets(count), BestVectors(most), found.data(), step);
      for (size_t i = 0; i < cells.size(); ++i) {
        expected[step * i] = static_cast<int64_t>(Fingerprint(cells[i]) % count);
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
  if (BestVectors() == kNoVectors) GTEST_SKIP();
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  const TypeParam fallback = 42;
  for (size_t round = 0; round < 800; ++round) {
    const bool has_digits_only = round % 3 == 0;
    const RandomCells cells(&random, has_digits_only ? "0123456789" : "00123456789.-e", round % 20);
    std::vector<TypeParam> values(cells.size() + kSpareValues);
    std::vector<uint32_t> missed(cells.size());
    missed.resize(ScanCells(cells.rows(), &fallback, values.data(), missed.data(),
                            BestVectors(round < 400 ? kAvx2 : kAvx512)));
    if (has_digits_only && round % 20 <= 7) {
      EXPECT_TRUE(missed.empty()) << round;
    }
    for (size_t i = 0; i < cells.size(); ++i) {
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

TEST(ScanCells, TakesASignAndAPointAtEveryPlace) {
  if (BestVectors() == kNoVectors) GTEST_SKIP();
  for (size_t digits = 1; digits <= 14; ++digits) {
    for (size_t point = 0; point < digits; ++point) {
      const std::string cell = "-" + std::string("98765432101234", digits).insert(point, ".");
      const std::string text = cell + std::string(kTextPadding, '.');
      const uint32_t starts[] = {0, static_cast<uint32_t>(cell.size() + 1)};
      for (const Vectors most : {kAvx2, kAvx512}) {
        double values[1 + kSpareValues];
        uint32_t missed = 0;
        const CellRun run = {text.data(), starts, 1, 1};
        ASSERT_EQ(ScanCells<double>({run}, nullptr, values, &missed, BestVectors(most)), 0U)
            << cell;
        ASSERT_EQ(values[0], std::stod(cell)) << cell;
      }
    }
  }
}

TEST(FindAll, FindsTheSameWithEachKindOfVectorsAtAnyDensity) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  for (uint32_t size = 0; size < 400; ++size) {
    std::string text;
    while (text.size() < size + kTextPadding) text += random() % (1 + size % 90) == 0 ? ',' : 'x';
    const uint32_t begin = size / 7;
    const auto find = [&](Vectors vectors) {
      std::vector<uint32_t> offsets(size - begin + kTextPadding);
      offsets.resize(FindAll(',', text.data(), begin, size, offsets.data(), vectors));
      return std::pair(offsets, FindLineEndOr(',', &text[begin], &text[size], vectors) - &text[0]);
    };
    for (const Vectors most : {kAvx2, kAvx512}) {
      ASSERT_EQ(find(BestVectors(most)), find(kNoVectors)) << size;
    }
  }
}

}  // namespace
}  // namespace tfext::text
