#ifndef KERNELS_CORE_CAPTURE_MEDIA_MIX_H_
#define KERNELS_CORE_CAPTURE_MEDIA_MIX_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/media/resampler.h"

namespace tfext::capture {

struct MixOptions {
  // 0 for all in one clip.
  int64_t chunk_ms = 0;
  int64_t max_gap_ms = 0;
  // 0 for the highest that a track has had.
  uint32_t sample_rate = 0;
  bool is_stereo = false;
};

// Puts tracks of any rate on one or two channels of one rate, by the times at which they start.
// Where tracks on one channel overlap, the one that came first stays.
class Mix {
 public:
  uint32_t rate(const MixOptions& options) const {
    return options.sample_rate != 0 ? options.sample_rate : highest_rate_;
  }

  // Continues the open track of `source`, or starts one. Returns false if that has had to be moved,
  // because its place has been cut.
  bool Add(int64_t source, int channel, uint32_t rate, Clip clip);
  void EndTrack(int64_t source);

  // The next chunk that is ready. With `is_over` nothing more will be added, and all is ready.
  std::optional<Clip> Cut(bool is_over, const MixOptions& options, Resampler* resampler);

  // How many pieces could not be resampled since this was last asked.
  int64_t TakeLeftOut() { return std::exchange(left_out_, 0); }

  bool IsSound(const MixOptions& options) const;

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.tracks_, self.keys_, self.origin_, self.cut_ms_, self.highest_rate_);
  }

 private:
  struct Track {
    int64_t TimeOf(int64_t position) const;

    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.source, self.start, self.length, self.pieces, self.rate, self.channel,
              self.is_open);
    }

    int64_t source = 0;
    int64_t start = 0;
    int64_t length = 0;
    Pieces pieces;
    uint32_t rate = 0;
    uint8_t channel = 0;
    uint8_t is_open = 0;
  };

  int64_t CutTime() const;
  // Of a time, in samples from the origin.
  int64_t PositionOf(int64_t time, uint32_t rate) const;
  int64_t ReadyTime(const MixOptions& options) const;
  // Where the tracks that follow each other from the cut on end, in samples from the origin.
  int64_t EndOfTalk(const MixOptions& options) const;
  // Adds what the track has in the clip, which starts at `from`, and forgets what it is done with.
  void Render(int64_t from, uint32_t rate, Resampler* resampler, Track* track, Clip* clip);
  void TakeKeys(int64_t before, Clip* clip);

  std::vector<Track> tracks_;
  // With their times.
  std::vector<std::pair<int64_t, char>> keys_;
  // The time of position 0. It is fixed by the first cut.
  int64_t origin_ = 0;
  int64_t cut_ms_ = 0;
  uint32_t highest_rate_ = 0;
  int64_t left_out_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_MIX_H_
