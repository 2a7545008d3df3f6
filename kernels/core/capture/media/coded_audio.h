#ifndef KERNELS_CORE_CAPTURE_MEDIA_CODED_AUDIO_H_
#define KERNELS_CORE_CAPTURE_MEDIA_CODED_AUDIO_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/media/ffmpeg.h"

namespace tfext::capture {

// The frames of a track that FFmpeg decodes. A decoder has state and needs them in order, so they
// wait here until their place is cut.
class CodedAudio {
 public:
  // False if the place is taken.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): try_emplace moves from it.
  bool Add(int64_t position, CodedFrame frame) {
    return waiting_.try_emplace(position, std::move(frame)).second;
  }

  // Decodes the frames that start before `end`, and adds their samples from `from` on.
  void Decode(int64_t from, int64_t end, Codecs* codecs, Pieces* pieces);

  // How many frames the decoder has refused since this was last asked.
  int64_t TakeRefused() { return std::exchange(refused_, 0); }

  bool LiesWithin(int64_t from, int64_t to) const;

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.waiting_, self.recent_);
  }

 private:
  std::map<int64_t, CodedFrame> waiting_;
  // A decoder cannot be saved. After a restore, a new one is brought near its state by these.
  std::deque<CodedFrame> recent_;
  std::shared_ptr<Decoder> decoder_;
  int64_t refused_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_CODED_AUDIO_H_
