#ifndef KERNELS_CORE_CAPTURE_MEDIA_VIDEO_PLAYER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_VIDEO_PLAYER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "kernels/core/capture/media/picture.h"
#include "kernels/core/capture/media/video_stream.h"

namespace tfext::capture {

// Decodes the frames of one stream, and gives them in display order.
class VideoPlayer {
 public:
  struct Shown {
    FrameFacts facts;
    Picture picture;
  };

  // Needs that Next() has given nothing since the last call.
  void Add(QueuedFrame frame, const Ffmpeg& ffmpeg);
  // Asks for the frames that are held back. No more can be added.
  void End() { is_ending_ = 1; }
  std::optional<Shown> Next(const Ffmpeg& ffmpeg);

  bool is_ending() const { return is_ending_ != 0; }
  Codec codec() const { return codec_; }
  size_t held_bytes() const { return history_bytes_; }
  // Frees the memory that only a restore needs.
  void ForgetHistory();
  // Gives one of the frames that the decoder will not show, and forgets it.
  std::optional<FrameFacts> TakeUnshown();

  // Whether a frame at this time is the first of its 1/fps of a second.
  bool Keeps(int64_t time, double fps);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.codec_, self.history_, self.history_bytes_, self.waiting_, self.count_,
            self.is_ending_, self.has_forgotten_, self.is_tainted_, self.first_time_, self.slots_);
    archive.Require(FactsOf(self.codec_).kind == CodecFacts::kVideo);
  }

 private:
  struct Sent {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.data, self.is_key);
    }

    std::string data;
    uint8_t is_key = 0;
  };

  void Open(const Ffmpeg& ffmpeg);
  void TrimHistory();

  Codec codec_ = Codec::kOther;
  // A decoder cannot be saved. After a restore, a new one is given these frames again. They start
  // at a keyframe, and end with the latest.
  std::deque<Sent> history_;
  uint64_t history_bytes_ = 0;
  // The frames that have yet to be shown, by their number in the order of decoding.
  std::map<uint64_t, FrameFacts> waiting_;
  uint64_t count_ = 0;
  uint8_t is_ending_ = 0;
  // The history lacks what the latest frames refer to, or a restored decoder does.
  uint8_t has_forgotten_ = 0;
  uint8_t is_tainted_ = 0;
  int64_t first_time_ = 0;
  // How many fractions of a second have had their frame.
  uint64_t slots_ = 0;

  std::shared_ptr<Decoder> decoder_;
  // The number of the next frame that the decoder needs.
  uint64_t sent_ = 0;
  bool is_drained_ = false;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_VIDEO_PLAYER_H_
