#include "kernels/core/text/sparse/sparse_rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "kernels/core/text/input/text_testing.h"
#include "kernels/core/text/scan/buckets.h"
#include "kernels/core/text/scan/numbers.h"

namespace tfext::text {
namespace {

TEST(ParseNumber, TellsOverflowFromUnderflowByTheWholeNumber) {
  float value = 1;
  EXPECT_EQ(ParseNumber("0.001e42", &value), NumberError::kOutOfRange);
  EXPECT_EQ(ParseNumber("1" + std::string(60, '0') + "e-10", &value), NumberError::kOutOfRange);
  EXPECT_EQ(ParseNumber("-0." + std::string(60, '0') + "1e10", &value), NumberError::kNone);
  EXPECT_TRUE(value == 0 && std::signbit(value));
}

TEST(ParseNumber, TakesTheWholeIntegerRange) {
  int64_t value = 0;
  EXPECT_EQ(ParseNumber("-9223372036854775808", &value), NumberError::kNone);
  EXPECT_EQ(value, INT64_MIN);
  EXPECT_EQ(ParseNumber("9223372036854775808", &value), NumberError::kOutOfRange);
  EXPECT_EQ(ParseNumber("++1", &value), NumberError::kMalformed);
}

TEST(Buckets, EqualsTheModulo) {
  std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 10000; ++i) {
    const uint64_t count = (random() >> (1 + i % 63)) | 1U << (i % 2);
    for (const uint64_t key :
         {random(), UINT64_MAX, count, count - 1, UINT64_MAX / count * count}) {
      ASSERT_EQ(Buckets(count).Of(key), static_cast<int64_t>(key % count));
    }
  }
}

// Without vectors, and with each kind that the processor has.
class SparseRows : public testing::TestWithParam<Vectors> {
 protected:
  static std::unique_ptr<batch::TestSink> Parse(const std::vector<std::string_view>& rows,
                                                batch::Layout layout, batch::Type type) {
    RowFormat format;
    format.type = type;
    format.vectors = BestVectors(GetParam());
    auto tensors = std::make_unique<batch::TestSink>();
    const auto new_parser = [&] { return SparseRowParser::For(format); };
    EXPECT_TRUE(
        ParseInto(rows, new_parser, {{"", type, {kWidestInBatch}, layout}}, tensors.get()).ok());
    return tensors;
  }
};

INSTANTIATE_TEST_SUITE_P(Kinds, SparseRows, testing::Values(kNoVectors, kAvx2, kAvx512));

TEST_P(SparseRows, SortsStablyAtEveryLengthAndIdWidth) {
  for (const unsigned bits : {0, 21, 22, 43, 44, 59}) {
    const int64_t scale = int64_t{1} << bits;
    for (int64_t size = 0; size < 270; ++size) {
      std::string row;
      std::vector<std::pair<int64_t, int64_t>> expected;
      for (int64_t i = 0; i < size; ++i) {
        expected.emplace_back((size - i) * 7 % 4 * scale + scale - 1, i);
        row += Cat(expected.back().first, ":", i, ",");
      }
      std::sort(expected.begin(), expected.end());
      const auto tensors = Parse({row}, batch::Layout::kSparse, batch::Type::kInt64);
      const auto indices = tensors->Values<int64_t>(0);
      const auto values = tensors->Values<int64_t>(1);
      for (int64_t i = 0; i < size; ++i) {
        ASSERT_EQ(std::pair(indices[2 * i + 1], values[i]), expected[i]);
      }
    }
  }
}

TEST_P(SparseRows, ARowOfEmptyTokensIsRefusedWithinItsRoom) {
  for (const RowSyntax syntax : {RowSyntax::kIds, RowSyntax::kKeyValues, RowSyntax::kValues}) {
    for (const std::string_view filler : {",", ":,", " ,"}) {
      RowFormat format;
      format.syntax = syntax;
      format.vectors = BestVectors(GetParam());
      std::string row = "1";
      while (row.size() < 5000) row += filler;
      batch::TestSink tensors;
      const auto new_parser = [&] { return SparseRowParser::For(format); };
      const batch::OutputSpec output = {"", format.type, {kWidestInBatch}, batch::Layout::kSparse};
      EXPECT_EQ(ParseInto({row}, new_parser, {output}, &tensors).code(), Code::kInvalidArgument);
    }
  }
}

TEST_P(SparseRows, ARepeatNeverHidesNan) {
  const auto matrix =
      Parse({"0:nan,0:1", "0:1,0:nan"}, batch::Layout::kScattered, batch::Type::kFloat32)
          ->Values<float>(0);
  EXPECT_TRUE(std::isnan(matrix[0]) && std::isnan(matrix[1]));
}

TEST_P(SparseRows, EqualsFromCharsAtEveryNumberOfDigits) {
  std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed)
  const auto digits = [&](int count) {
    std::string text;
    while (count-- > 0) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  std::string row;
  std::vector<float> floats;
  std::vector<double> doubles;
  for (int i = 0; i < 40000; ++i) {
    const int whole = i % 20;
    const int decimals = i / 20 % 20;
    std::string number = (random() % 2 == 0 ? "-" : "") + digits(whole);
    if (decimals > 0 || random() % 2 == 0) number += "." + digits(decimals);
    if (whole + decimals == 0) number += '0';
    if (random() % 4 == 0) number += Cat("e", static_cast<int>(random() % 48) - 30);
    ASSERT_EQ(ParseNumber(number, &floats.emplace_back()), NumberError::kNone) << number;
    ASSERT_EQ(ParseNumber(number, &doubles.emplace_back()), NumberError::kNone);
    row += Cat(i, ":", number, ",");
  }
  EXPECT_EQ(Parse({row}, batch::Layout::kSparse, batch::Type::kFloat32)->Values<float>(1), floats);
  EXPECT_EQ(Parse({row}, batch::Layout::kSparse, batch::Type::kFloat64)->Values<double>(1),
            doubles);
}

}  // namespace
}  // namespace tfext::text
