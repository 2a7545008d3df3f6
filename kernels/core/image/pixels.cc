#include "kernels/core/image/pixels.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/core/base/bytes.h"

namespace tfext::image {
namespace {

// The compiler's portable vectors. At -O2 it would not vectorise these loops by itself.
constexpr int64_t kLanes = 16;
using Bytes = uint8_t __attribute__((vector_size(kLanes)));
using Shorts = int16_t __attribute__((vector_size(2 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Pixel = float __attribute__((vector_size(16)));

// The two neighbours of an output position, as offsets, and the share of the second.
struct Tap {
  int64_t first;
  int64_t second;
  float share;
};

std::vector<Tap> Taps(int64_t from, int64_t to, int64_t stride) {
  std::vector<Tap> taps(to);
  const double scale = static_cast<double>(from) / static_cast<double>(to);
  for (int64_t i = 0; i < to; ++i) {
    const double centre = std::max((static_cast<double>(i) + 0.5) * scale - 0.5, 0.0);
    const auto first = static_cast<int64_t>(centre);
    taps[i] = {first * stride, std::min(first + 1, from - 1) * stride,
               static_cast<float>(centre - static_cast<double>(first))};
  }
  return taps;
}

void BlendRows(const uint8_t* upper, const uint8_t* lower, float share, int64_t size, float* row) {
  int64_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    Bytes first;
    Bytes second;
    std::memcpy(&first, upper + i, kLanes);
    std::memcpy(&second, lower + i, kLanes);
    // One width at a time, or g++ converts lane by lane.
    const Shorts start = __builtin_convertvector(first, Shorts);
    const Shorts rise = __builtin_convertvector(second, Shorts) - start;
    const Floats blended =
        __builtin_convertvector(__builtin_convertvector(start, Ints), Floats) +
        __builtin_convertvector(__builtin_convertvector(rise, Ints), Floats) * share;
    std::memcpy(row + i, &blended, sizeof blended);
  }
  for (; i < size; ++i) {
    row[i] = static_cast<float>(upper[i]) + static_cast<float>(lower[i] - upper[i]) * share;
  }
}

// Reads and writes four values for each pixel, so both rows need room behind their end.
void BlendColumns(const float* row, const std::vector<Tap>& taps, int channels, float* blended) {
  for (const Tap& tap : taps) {
    Pixel first;
    Pixel second;
    std::memcpy(&first, row + tap.first, sizeof first);
    std::memcpy(&second, row + tap.second, sizeof second);
    const Pixel pixel = first + (second - first) * tap.share + 0.5F;
    std::memcpy(blended, &pixel, sizeof pixel);
    blended += channels;
  }
}

void Truncate(const float* values, int64_t size, uint8_t* target) {
  int64_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    Floats floats;
    std::memcpy(&floats, values + i, sizeof floats);
    const Shorts shorts = __builtin_convertvector(__builtin_convertvector(floats, Ints), Shorts);
    const Bytes bytes = __builtin_convertvector(shorts, Bytes);
    std::memcpy(target + i, &bytes, kLanes);
  }
  for (; i < size; ++i) target[i] = static_cast<uint8_t>(values[i]);
}

}  // namespace

ImageSize WithShorterSide(ImageSize size, int64_t side) {
  const int64_t shorter = std::min(size.height, size.width);
  return {(size.height * side + shorter / 2) / shorter,
          (size.width * side + shorter / 2) / shorter};
}

bool IsOverstretched(ImageSize stored, ImageSize wanted) {
  constexpr int64_t kMostPixels = int64_t{1} << 26U;
  const int64_t shorter = std::min(wanted.height, wanted.width);
  const int64_t longer = std::max(wanted.height, wanted.width);
  return longer > 16 * shorter && longer > std::max(kMostPixels, stored.pixels()) / shorter;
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
  std::vector<float> row(row_size + 4);
  std::vector<float> blended(to.width * channels + 4);
  for (const Tap& tap : Taps(from.height, to.height, row_size)) {
    BlendRows(source + tap.first, source + tap.second, tap.share, row_size, row.data());
    BlendColumns(row.data(), columns, channels, blended.data());
    Truncate(blended.data(), to.width * channels, target);
    target += to.width * channels;
  }
}

void ToGrey(uint8_t* rgb, int64_t pixels) {
  for (int64_t i = 0; i < pixels; ++i) {
    const uint8_t* const pixel = rgb + 3 * i;
    rgb[i] = static_cast<uint8_t>((299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000);
  }
}

bool IsUnusualBmp(std::string_view file) {
  constexpr size_t kMasks = 54;
  if (!StartsWith(file, "BM")) return false;
  if (file.size() < kMasks || Load<uint32_t>(&file[14]) < 40) return true;
  const auto bits = Load<uint16_t>(&file[28]);
  const auto compression = Load<uint32_t>(&file[30]);
  if (compression == 0) return bits != 8 && bits != 24 && bits != 32;
  // With bit fields, these masks of red, green and blue give the plain layout.
  constexpr std::string_view kPlainMasks("\0\0\xff\0\0\xff\0\0\xff\0\0\0", 12);
  return compression != 3 || bits != 32 || !StartsWith(file.substr(kMasks), kPlainMasks);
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

}  // namespace tfext::image
