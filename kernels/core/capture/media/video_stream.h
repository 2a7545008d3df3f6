#ifndef KERNELS_CORE_CAPTURE_MEDIA_VIDEO_STREAM_H_
#define KERNELS_CORE_CAPTURE_MEDIA_VIDEO_STREAM_H_

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/media/stream_context.h"
#include "kernels/core/capture/media/video_payloads.h"

namespace tfext::capture {

// All of a frame's row but the picture.
struct FrameFacts {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.head, self.time, self.is_key, self.is_complete);
    archive.Require(FactsOf(self.head.codec).kind == CodecFacts::kVideo);
  }

  StreamHead head;
  int64_t time = 0;
  uint8_t is_key = 0;
  uint8_t is_complete = 0;
};

// A frame on its way to a decoder, or the end of a stream.
struct QueuedFrame {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.stream, self.data);
    if (!self.data.empty()) archive(self.facts);
  }

  int64_t stream = 0;
  // Empty at the end.
  std::string data;
  FrameFacts facts;
};

// The video of one SSRC on one route: puts its packets in order, and makes frames of them.
class VideoStream {
 public:
  struct Context {
    const StreamContext& stream;
    int64_t number;
    std::deque<QueuedFrame>* queue;
  };

  void Add(const RtpPacket& packet, int64_t time, const Context& context);
  // Stops waiting for the packets that have been missing for reorder_ms at that time.
  void Release(int64_t time, const Context& context);
  // Stops waiting for anything, and ends the frame as it is.
  void GiveUp(const Context& context);
  void Close(const Context& context);

  size_t held_bytes() const { return state_.held_bytes + state_.frame_bytes; }

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.state_, self.held_, self.builder_);
    archive.Require(self.IsSound());
  }

 private:
  struct Held {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.time, self.timestamp, self.payload_type, self.marker, self.payload);
    }

    int64_t time = 0;
    uint32_t timestamp = 0;
    uint8_t payload_type = 0;
    uint8_t marker = 0;
    // Empty if the packet only takes up a sequence number.
    std::string payload;
  };

  struct State {
    // Sequence numbers that go on through the wrap: the highest, and the next to be taken. Both
    // are 0 until there is one.
    int64_t highest;
    int64_t next;
    int64_t last_arrival;
    uint64_t held_bytes;
    uint64_t frame_bytes;
    uint64_t packets;
    uint64_t malformed;
    // The latest frame's, and when its first packet came.
    int64_t time;
    int64_t arrival;
    // The time that `ticks` count from.
    int64_t start;
    int64_t ticks;
    uint32_t timestamp;
    uint32_t highest_timestamp;
    uint8_t payload_type;
    Codec codec;
    uint8_t is_in_frame;
    uint8_t has_frame;
    // Packets were missing since the latest one with a payload.
    uint8_t has_gap;
    // Nothing has been lost since the latest keyframe.
    uint8_t is_clean;
    uint8_t has_video;
    uint8_t has_jumped;
  };

  bool IsSound() const;
  bool StartsAgain(const RtpPacket& packet, int64_t time) const;
  void TakeFirst(const Context& context);
  void BeginFrame(const Held& packet, const Context& context);
  void EndFrame(const Context& context);

  State state_{};
  std::map<int64_t, Held> held_;
  FrameBuilder builder_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_VIDEO_STREAM_H_
