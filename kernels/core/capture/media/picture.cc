#include "kernels/core/capture/media/picture.h"

#include <algorithm>
#include <utility>

namespace tfext::capture {
namespace {

// FFmpeg's numbers.
constexpr int kYuv420 = 0;
constexpr int kRgb = 2;
constexpr int kLeft = 1;
constexpr int kBilinear = 2;
constexpr int kFullRange = 2;
// The old names for 4:2:0, 4:2:2 and 4:4:4 at full range, which libswscale warns of.
constexpr std::pair<int, int> kFullRangeFormats[] = {{12, 0}, {13, 4}, {14, 5}};

}  // namespace

Scaler::~Scaler() {
  if (ffmpeg_ != nullptr) ffmpeg_->sws_freeContext(context_);
}

Status Scaler::Convert(const Ffmpeg& ffmpeg, const Picture& picture, int height, int width,
                       uint8_t* rgb) {
  ffmpeg_ = &ffmpeg;
  const AvFrame& frame = *picture.frame;
  int format = frame.format;
  bool is_full_range = picture.color_range == kFullRange;
  for (const auto& [old_name, name] : kFullRangeFormats) {
    if (format != old_name) continue;
    format = name;
    is_full_range = true;
  }
  decltype(settings_) settings = {
      {"srcw", frame.width}, {"srch", frame.height}, {"src_format", format},  {"dstw", width},
      {"dsth", height},      {"dst_format", kRgb},   {"sws_flags", kBilinear}};
  // H.264 usually has its colour samples at the left of their pixels, and libswscale assumes the
  // middle.
  if (picture.chroma_location == kLeft && format == kYuv420) {
    settings.insert(settings.end(), {{"src_h_chr_pos", 0}, {"src_v_chr_pos", 128}});
  }
  if (settings != settings_) {
    ffmpeg.sws_freeContext(std::exchange(context_, ffmpeg.sws_alloc_context()));
    settings_ = std::move(settings);
    if (context_ != nullptr) {
      for (const auto& [name, value] : settings_)
        ffmpeg.av_opt_set(context_, name, Cat(value).c_str(), 0);
      if (ffmpeg.sws_init_context(context_, nullptr, nullptr) < 0) {
        ffmpeg.sws_freeContext(std::exchange(context_, nullptr));
      }
    }
  }
  if (context_ == nullptr) {
    return InvalidArgument("FFmpeg cannot scale a frame of ", frame.height, " x ", frame.width,
                           " to ", height, " x ", width);
  }
  const int* const coefficients = ffmpeg.sws_getCoefficients(picture.color_space);
  constexpr int kOne = 0x10000;
  ffmpeg.sws_setColorspaceDetails(context_, coefficients, is_full_range ? 1 : 0, coefficients, 1, 0,
                                  kOne, kOne);

  // The vector code writes whole blocks of pixels, so other widths need room behind each row.
  constexpr int kBlock = 32;
  const size_t row = size_t{3} * width;
  const bool is_direct = width % kBlock == 0;
  const int strides[4] = {is_direct ? 3 * width : 3 * kBlock * (width / kBlock + 2)};
  if (!is_direct) padded_.resize(static_cast<size_t>(strides[0]) * (height + 1));
  uint8_t* const planes[4] = {is_direct ? rgb : padded_.data()};
  ffmpeg.sws_scale(context_, frame.data, frame.linesize, 0, frame.height, planes, strides);
  for (size_t y = 0; !is_direct && y < static_cast<size_t>(height); ++y) {
    std::copy_n(&padded_[y * strides[0]], row, rgb + y * row);
  }
  return {};
}

}  // namespace tfext::capture
