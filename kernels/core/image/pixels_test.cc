#include "kernels/core/image/pixels.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "kernels/core/base/bytes.h"

namespace tfext::image {
namespace {

using Pixels = std::vector<uint8_t>;

TEST(Resize, InterpolatesBetweenCentresAndHoldsTheEdges) {
  const Pixels source = {0, 100};
  Pixels target(4);
  Resize(source.data(), {1, 2}, 1, {1, 4}, target.data());
  EXPECT_EQ(target, (Pixels{0, 25, 75, 100}));
  Resize(source.data(), {2, 1}, 1, {4, 1}, target.data());
  EXPECT_EQ(target, (Pixels{0, 25, 75, 100}));
}

TEST(Resize, KeepsWhiteAtEverySize) {
  for (int64_t from = 1; from < 12; ++from) {
    for (int64_t to = 1; to < 12; ++to) {
      const Pixels source(from * to * 3, 255);
      Pixels target(source.size());
      Resize(source.data(), {from, to}, 3, {to, from}, target.data());
      EXPECT_EQ(target, source);
    }
  }
}

TEST(JpegShrinkFactor, NeverGoesBelowTheWantedSize) {
  EXPECT_EQ(JpegShrinkFactor({447, 4000}, {224, 224}), 1);
  EXPECT_EQ(JpegShrinkFactor({448, 4000}, {224, 224}), 2);
  EXPECT_EQ(JpegShrinkFactor({4000, 4000}, {224, 224}), 8);
  EXPECT_EQ(JpegShrinkFactor({20, 20}, {2, 2}), 1);
}

TEST(ApplyBmpPalette, ReadsNothingBeyondACutPalette) {
  std::string file = "BM" + std::string(52, '\0') + "\3\2\1_";
  Store<uint32_t>(2000, &file[10]);
  Store<uint32_t>(40, &file[14]);
  Store<uint16_t>(8, &file[28]);
  Pixels rgb = {0, 0, 0, 9, 9, 9};
  ApplyBmpPalette(file, rgb.data(), 2);
  EXPECT_EQ(rgb, (Pixels{1, 2, 3, 9, 9, 9}));
}

}  // namespace
}  // namespace tfext::image
