#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACK_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACK_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/media/coded_audio.h"
#include "kernels/core/capture/media/key_presses.h"
#include "kernels/core/capture/media/rtp.h"

namespace tfext::capture {

struct TrackOptions {
  // 0 for whole streams.
  int64_t chunk_ms = 0;
  int64_t reorder_ms = 0;
  int64_t max_gap_ms = 0;
  // A mix makes the chunks, so the track is cut wherever it is released.
  bool is_mixed = false;
  // A pause that the timestamps leave out is put back, so that the sides of a call stay aligned.
  bool follows_clock = false;
};

// Places the samples and key presses of one RTP stream by their timestamps, and cuts clips.
// A position counts samples from the first packet that was captured.
class AudioTrack {
 public:
  // How a packet stands to those before it.
  enum class Step : uint8_t { kGoesOn, kJumps, kStartsAgain };

  // The rate is that of the first packet added, until there is audio.
  uint32_t rate() const { return state_.rate; }
  bool has_audio() const { return state_.has_audio != 0; }
  // Behind the last sample so far.
  int64_t end() const { return state_.end; }

  // For the warnings.
  uint64_t late_packets() const { return state_.late_packets; }
  uint64_t jumps() const { return state_.jumps; }
  int64_t TakeRefusedFrames() { return coded_.TakeRefused(); }

  Step AddAudio(const RtpPacket& packet, const PayloadFormat& format, Sound sound, int64_t time,
                const TrackOptions& options);
  void AddEvents(const RtpPacket& packet, const PayloadFormat& format, int64_t time);
  // Keys that signalling has carried. They are ignored once the stream has events of its own.
  void AddKeys(std::string_view keys);

  // For a packet at another rate: whether it is from before this track, and if not, at what time
  // its own track should start so as to go on from this one.
  bool Precedes(const RtpPacket& packet, int64_t time) const;
  int64_t TimeToGoOn(const RtpPacket& packet, int64_t time, const TrackOptions& options) const;
  void MoveStartTo(int64_t time) { state_.first_time = time; }

  // The next clip, if it ends by `position`.
  std::optional<Clip> CutUpTo(int64_t position, const TrackOptions& options, Codecs* codecs);
  // What the track may hold back at most, whatever the clock says.
  int64_t OverduePosition(const TrackOptions& options) const;
  // The rest, however short, if there is any.
  std::optional<Clip> CutRest(Codecs* codecs);

  // Whether restored state is one that these options could have led to.
  bool IsSound(const TrackOptions& options) const;

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.state_, self.pieces_, self.keys_);
    archive.Since(2, self.coded_, self.seen_, self.samples_per_tick_, self.last_arrival_);
  }

 private:
  // Ties a timestamp to a position.
  struct Anchor {
    int64_t position;
    uint32_t timestamp;
    uint32_t sequence;
  };

  // What tells a copy of a packet from another packet with its timestamp.
  struct Seen {
    int64_t position;
    uint32_t checksum;
    uint16_t sequence;
    // Saturated.
    uint16_t samples;
  };
  enum class Place : uint8_t { kFree, kCopy, kTaken };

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

  int64_t PositionOf(uint32_t timestamp, const Anchor& anchor) const {
    return anchor.position +
           int64_t{static_cast<int32_t>(timestamp - anchor.timestamp)} * samples_per_tick_;
  }
  int64_t SamplesIn(int64_t milliseconds) const { return milliseconds * state_.rate / 1000; }
  int64_t SamplesBetween(int64_t earlier, int64_t time) const;
  int64_t TimeOf(int64_t position) const;

  void Start(const RtpPacket& packet, const PayloadFormat& format, int64_t time);
  Place Look(const Seen& packet) const;
  bool IsJumpAhead(const Seen& packet, int64_t time, const TrackOptions& options) const;
  bool IsJumpBack(const Seen& packet, int64_t time, const TrackOptions& options) const;
  int64_t GapBefore(const RtpPacket& packet, int64_t time, const TrackOptions& options) const;
  void Keep(int64_t position, Sound sound);
  Clip Cut(int64_t end, Codecs* codecs);

  State state_{};
  Pieces pieces_;
  KeyPresses keys_;
  CodedAudio coded_;
  // The packets that have been the newest, in order. With chunks, only the latest.
  std::vector<Seen> seen_;
  // 2 for G.722, whose clock runs at half its rate.
  uint32_t samples_per_tick_ = 1;
  // Of any packet of audio. 0 if that is not known.
  int64_t last_arrival_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACK_H_
