#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_STREAM_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_STREAM_H_

#include <cstdint>
#include <deque>
#include <string>

#include "kernels/core/capture/media/audio_track.h"
#include "kernels/core/capture/media/conversation.h"
#include "kernels/core/capture/media/reception.h"
#include "kernels/core/capture/media/stream_context.h"

namespace tfext::capture {

// The audio of one SSRC on one route: sorts its packets by format, and delivers its track's clips.
class AudioStream {
 public:
  struct Context {
    const StreamContext& stream;
    const TrackOptions& options;
    // The clips go to the conversation, under the stream's number, or without one to the rows.
    Conversation* conversation;
    int64_t number;
    RecyclingDeque<AudioRow>* rows;
  };

  // Where a stream's audio goes when it is mixed.
  struct Seat {
    StreamKey conversation;
    uint64_t channel;
  };

  void Add(const RtpPacket& packet, int64_t time, const Context& context);
  // Releases the chunks that end by `position`.
  void Release(int64_t position, const Context& context);
  void Close(const Context& context);

  AudioTrack& track() { return track_; }
  const AudioTrack& track() const { return track_; }
  ReceptionCounts counts() const { return reception_.counts(); }

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.track_, self.payload_type_, self.other_types_);
    archive.Since(2, self.codec_, self.reception_, self.seat, self.keys_serial);
    archive.Require(self.seat.channel <= 1);
  }

  Seat seat{};
  // Of the latest SIP message whose key press the stream has taken, or that came before it.
  uint64_t keys_serial = 0;

 private:
  const PayloadFormat& FormatOf(const RtpPacket& packet, const StreamContext& context) const;
  void AddAudio(const RtpPacket& packet, const PayloadFormat& format, Sound sound, int64_t time,
                const Context& context);
  void LeaveOut(uint8_t payload_type, const PayloadFormat& format, const StreamContext& context);
  void Deliver(Clip&& clip, const Context& context);

  AudioTrack track_;
  // Of the track's first packet of audio, or until then of events.
  uint8_t payload_type_ = 0;
  // The payload types that have been left out.
  std::string other_types_;
  Codec codec_ = Codec::kOther;
  Reception reception_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_STREAM_H_
