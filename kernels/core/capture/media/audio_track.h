#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACK_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACK_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/capture/media/rtp.h"

namespace tfext::capture {

// Runs of received samples, by position. They do not overlap. Silence takes no memory.
using Pieces = std::map<int64_t, std::vector<int16_t>>;

// A stretch of a track. Its pieces count from its own start.
struct Clip {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.start_ns, self.length, self.pieces, self.dtmf);
  }

  int64_t start_ns = 0;
  int64_t length = 0;
  Pieces pieces;
  std::string dtmf;
};

// A row holds no more. That is over two hours at 8 kHz.
constexpr int64_t kMaxClipSamples = int64_t{1} << 26U;

struct TrackOptions {
  // 0 for whole streams.
  int64_t chunk_ms = 0;
  int64_t reorder_ms = 0;
  int64_t max_gap_ms = 0;
};

// Places the samples and key presses of one RTP stream by their timestamps, and cuts clips.
// A position counts samples from the first packet that was captured.
class AudioTrack {
 public:
  // The rate is that of the first packet added, until there is audio.
  uint32_t rate() const { return state_.rate; }
  bool has_audio() const { return state_.has_audio != 0; }
  // Behind the last sample so far.
  int64_t end() const { return state_.end; }

  // For the warnings.
  uint64_t late_packets() const { return state_.late_packets; }
  uint64_t jumps() const { return state_.jumps; }

  void AddAudio(const RtpPacket& packet, const PayloadFormat& format, int64_t time,
                const TrackOptions& options);
  void AddEvents(const RtpPacket& packet, const PayloadFormat& format, int64_t time);

  // The next chunk, if it ends by `position`.
  std::optional<Clip> CutUpTo(int64_t position, const TrackOptions& options);
  // What the track may hold back at most, whatever the clock says.
  int64_t OverduePosition(const TrackOptions& options) const;
  // The rest, however short, if there is any.
  std::optional<Clip> CutRest();

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.state_, self.pieces_, self.digits_, self.presses_);
  }

 private:
  // Ties a timestamp to a position.
  struct Anchor {
    int64_t PositionOf(uint32_t other) const {
      return position + static_cast<int32_t>(other - timestamp);
    }

    int64_t position;
    uint32_t timestamp;
    uint32_t sequence;
  };

  struct Press {
    uint32_t timestamp;
    uint16_t duration;
    uint8_t event;
    uint8_t ended;
  };

  struct State {
    // The newest packet, and the first and last around the latest jump.
    Anchor newest;
    Anchor before_jump;
    Anchor after_jump;
    int64_t first_time;
    int64_t newest_time;
    int64_t newest_samples;
    // Fixed by the first cut.
    int64_t origin;
    int64_t cut;
    int64_t end;
    int64_t chunks;
    int64_t received;
    uint64_t late_packets;
    uint64_t jumps;
    uint32_t late_in_a_row;
    uint32_t rate;
    uint32_t has_audio;
    uint32_t has_started;
  };

  int64_t Samples(int64_t milliseconds) const { return milliseconds * state_.rate / 1000; }
  int64_t SamplesBetween(int64_t earlier, int64_t time) const;
  void Start(const RtpPacket& packet, const PayloadFormat& format, int64_t time);
  bool IsJump(const RtpPacket& packet, int64_t position, const std::vector<int16_t>& samples,
              int64_t time, const TrackOptions& options) const;
  int64_t Jump(const RtpPacket& packet, int64_t time, const TrackOptions& options);
  void Insert(int64_t position, const std::vector<int16_t>& samples);
  void NotePress(const Press& press);
  Clip Cut(int64_t end);

  State state_{};
  Pieces pieces_;
  // In order of position.
  std::vector<std::pair<int64_t, char>> digits_;
  // The latest ones: each press is sent many times.
  std::vector<Press> presses_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACK_H_
