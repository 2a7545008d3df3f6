// What is done to an image between TensorFlow's decoder and the output tensor.

#ifndef KERNELS_CORE_IMAGE_PIXELS_H_
#define KERNELS_CORE_IMAGE_PIXELS_H_

#include <cstdint>
#include <string_view>

namespace tfext::image {

struct ImageSize {
  int64_t height = 0;
  int64_t width = 0;

  int64_t pixels() const { return height * width; }
};

// The size in the proportions of `size` whose shorter side is `side`.
ImageSize WithShorterSide(ImageSize size, int64_t side);

// Whether `wanted` is so large only because `stored` is a thin strip whose shorter side has grown.
bool IsOverstretched(ImageSize stored, ImageSize wanted);

// By how much a JPEG decoder may shrink `size`, without going below `wanted`: 1, 2, 4 or 8. Only a
// factor of at most a 16th of each side counts, because the decoder rounds up to whole pixels.
int JpegShrinkFactor(ImageSize size, ImageSize wanted);

// Bilinear, between pixel centres, as tf.image.resize. `channels` is 1 or 3, and no side is 0.
void Resize(const uint8_t* source, ImageSize from, int channels, ImageSize to, uint8_t* target);

// Overwrites the first third of `rgb` with each pixel's ITU-R BT.601 luma.
void ToGrey(uint8_t* rgb, int64_t pixels);

// Whether `file` is a BMP that TensorFlow would refuse or misread. It looks at neither compression
// nor bit masks, and knows only one header.
bool IsUnusualBmp(std::string_view file);

// TensorFlow decodes an 8-bit BMP as if its palette were the scale of greys. If `file` is one, this
// gives `rgb` its true colours.
void ApplyBmpPalette(std::string_view file, uint8_t* rgb, int64_t pixels);

}  // namespace tfext::image

#endif  // KERNELS_CORE_IMAGE_PIXELS_H_
