#include "kernels/core/text/sparse_rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/text/numbers.h"

namespace tfext {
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

TEST(SparseRows, SortsStablyAtEveryLengthAndIdWidth) {
  for (const int64_t scale :
       {int64_t{1}, int64_t{1} << 22U, int64_t{1} << 44U, int64_t{1} << 59U}) {
    for (int64_t size = 0; size < 140; ++size) {
      std::string row;
      std::vector<std::pair<int64_t, int64_t>> expected;
      for (int64_t i = 0; i < size; ++i) {
        expected.emplace_back((size - i) * 7 % 4 * scale + scale - 1, i);
        row += Cat(expected.back().first, ":", i, ",");
      }
      std::sort(expected.begin(), expected.end());
      SparseRows<int64_t> rows;
      ASSERT_TRUE(rows.Parse({row}, {}, {}).ok());
      std::vector<int64_t> indices(2 * size);
      std::vector<int64_t> values(size);
      rows.WriteSparse(indices.data(), values.data(), {});
      for (int64_t i = 0; i < size; ++i) {
        ASSERT_EQ(std::pair(indices[2 * i + 1], values[i]), expected[i]);
      }
    }
  }
}

TEST(SparseRows, ARepeatNeverHidesNan) {
  SparseRows<float> rows;
  ASSERT_TRUE(rows.Parse({"0:nan,0:1", "0:1,0:nan"}, {}, {}).ok());
  float matrix[2] = {};
  rows.WriteDense(matrix, {});
  EXPECT_TRUE(std::isnan(matrix[0]) && std::isnan(matrix[1]));
}

}  // namespace
}  // namespace tfext
