#include "kernels/core/image/pixels.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/core/base/bytes.h"

namespace tfext {
namespace {

constexpr int kWeightBits = 11;
constexpr uint32_t kWhole = 1 << kWeightBits;

// The two neighbours of an output position, as offsets, and the share of the second.
struct Tap {
  int64_t first;
  int64_t second;
  uint32_t weight;
};

std::vector<Tap> Taps(int64_t from, int64_t to, int64_t stride) {
  std::vector<Tap> taps(to);
  const double scale = static_cast<double>(from) / static_cast<double>(to);
  for (int64_t i = 0; i < to; ++i) {
    const double centre = std::max((static_cast<double>(i) + 0.5) * scale - 0.5, 0.0);
    const auto first = static_cast<int64_t>(centre);
    const double share = centre - static_cast<double>(first);
    taps[i] = {first * stride, std::min(first + 1, from - 1) * stride,
               static_cast<uint32_t>(std::lround(share * kWhole))};
  }
  return taps;
}

void BlendRows(const uint8_t* __restrict upper, const uint8_t* __restrict lower, uint16_t weight,
               int64_t size, uint32_t* __restrict blended) {
  const auto rest = static_cast<uint16_t>(kWhole - weight);
  for (int64_t i = 0; i < size; ++i) blended[i] = upper[i] * rest + lower[i] * weight;
}

template <int kChannels>
void BlendColumns(const uint32_t* __restrict row, const std::vector<Tap>& taps,
                  uint8_t* __restrict target) {
  for (const Tap& tap : taps) {
    for (int c = 0; c < kChannels; ++c) {
      const uint32_t sum =
          row[tap.first + c] * (kWhole - tap.weight) + row[tap.second + c] * tap.weight;
      *target++ = static_cast<uint8_t>((sum + kWhole * kWhole / 2) >> (2 * kWeightBits));
    }
  }
}

}  // namespace

ImageSize WithShorterSide(ImageSize size, int64_t side) {
  const int64_t shorter = std::min(size.height, size.width);
  return {(size.height * side + shorter / 2) / shorter,
          (size.width * side + shorter / 2) / shorter};
}

int JpegShrinkFactor(ImageSize size, ImageSize wanted) {
  const int64_t most = std::min(size.height / std::max<int64_t>(wanted.height, 16),
                                size.width / std::max<int64_t>(wanted.width, 16));
  int factor = 8;
  while (factor > 1 && factor > most) factor /= 2;
  return factor;
}

void Resize(const uint8_t* source, ImageSize from, int channels, ImageSize to, uint8_t* target) {
  const int64_t row_size = from.width * channels;
  if (from.height == to.height && from.width == to.width) {
    std::copy_n(source, from.height * row_size, target);
    return;
  }
  const std::vector<Tap> columns = Taps(from.width, to.width, channels);
  std::vector<uint32_t> row(row_size);
  for (const Tap& tap : Taps(from.height, to.height, row_size)) {
    BlendRows(source + tap.first, source + tap.second, static_cast<uint16_t>(tap.weight), row_size,
              row.data());
    (channels == 1 ? BlendColumns<1> : BlendColumns<3>)(row.data(), columns, target);
    target += to.width * channels;
  }
}

void ToGrey(uint8_t* rgb, int64_t pixels) {
  for (int64_t i = 0; i < pixels; ++i) {
    const uint8_t* const pixel = rgb + 3 * i;
    rgb[i] = static_cast<uint8_t>((299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000);
  }
}

void ApplyBmpPalette(std::string_view file, uint8_t* rgb, int64_t pixels) {
  // A file header of 14 bytes, then an info header that starts with its size, then the palette.
  if (!StartsWith(file, "BM") || file.size() < 30 || Load<uint16_t>(&file[28]) != 8) return;
  const uint64_t start = uint64_t{14} + Load<uint32_t>(&file[14]);
  const uint64_t end = std::min<uint64_t>(Load<uint32_t>(&file[10]), file.size());
  for (uint8_t* pixel = rgb; pixel < rgb + 3 * pixels; pixel += 3) {
    const uint64_t entry = start + uint64_t{4} * pixel[0];  // Blue, green, red, unused.
    if (entry + 4 > end) continue;
    for (int c = 0; c < 3; ++c) pixel[c] = static_cast<uint8_t>(file[entry + 2 - c]);
  }
}

}  // namespace tfext
