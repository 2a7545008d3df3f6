#ifndef KERNELS_CORE_CAPTURE_MEDIA_RESAMPLER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RESAMPLER_H_

#include <cstdint>
#include <map>
#include <utility>

#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/media/ffmpeg.h"

namespace tfext::capture {

// Changes the rate of audio with FFmpeg's resampler. Each stretch is made afresh from the samples
// around it, so there is no state to save, and chunks join up to what the whole would give.
class Resampler {
 public:
  struct Rates {
    // The first sample at the new rate that is not before this one at the old.
    int64_t Scaled(int64_t position) const;
    // The last sample at the old rate that is not after this one at the new.
    int64_t Unscaled(int64_t position) const;
    // How many old samples to either side bear on a new one.
    int64_t reach() const;
    // After so many old samples, an old and a new one fall together again.
    int64_t period() const;

    uint32_t from;
    uint32_t to;
  };

  explicit Resampler(Codecs* codecs) : codecs_(codecs) {}
  Resampler(const Resampler&) = delete;
  Resampler& operator=(const Resampler&) = delete;
  ~Resampler();

  // The new samples [begin, end) of audio of `length` old ones. Nothing without FFmpeg.
  Samples Resample(const Pieces& audio, int64_t length, Rates rates, int64_t begin, int64_t end);

 private:
  Codecs* codecs_;
  // By rates. Each keeps its filter.
  std::map<std::pair<uint32_t, uint32_t>, void*> contexts_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RESAMPLER_H_
