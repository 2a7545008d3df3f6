#ifndef KERNELS_CORE_CAPTURE_MEDIA_PICTURE_H_
#define KERNELS_CORE_CAPTURE_MEDIA_PICTURE_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/core/capture/media/ffmpeg.h"

namespace tfext::capture {

// A frame, and the size that it may be scaled to, have no more. That is 8K.
constexpr int64_t kMaxPixels = int64_t{8192} * 4352;

// A decoded frame, as the decoder left it.
struct Picture {
  Decoder::Frame frame;
  // As FFmpeg numbers them.
  int color_space = 0;
  int color_range = 0;
  int chroma_location = 0;
};

// Scales pictures and converts them to RGB.
class Scaler {
 public:
  Scaler() = default;
  Scaler(const Scaler&) = delete;
  Scaler& operator=(const Scaler&) = delete;
  ~Scaler();

  // Writes height * width * 3 bytes.
  Status Convert(const Ffmpeg& ffmpeg, const Picture& picture, int height, int width, uint8_t* rgb);

 private:
  const Ffmpeg* ffmpeg_ = nullptr;
  void* context_ = nullptr;
  // The options that the context was made with.
  std::vector<std::pair<const char*, int>> settings_;
  std::vector<uint8_t> padded_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_PICTURE_H_
