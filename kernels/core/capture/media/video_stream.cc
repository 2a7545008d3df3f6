#include "kernels/core/capture/media/video_stream.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr int64_t kTicksPerMs = 90;
constexpr size_t kMaxHeldPackets = 4096;
constexpr int64_t kFirstNumber = int64_t{1} << 20U;

void ReportLost(int64_t packets, const StreamContext& context) {
  context.Undecoded("lost video packets", packets,
                    "packets are lost, or came more than reorder_ms late; frames are not complete",
                    " from there to the next keyframe");
}

}  // namespace

bool VideoStream::StartsAgain(const RtpPacket& packet, int64_t time) const {
  const int ahead = SequenceAhead(packet.sequence, static_cast<uint32_t>(state_.highest));
  if (std::abs(ahead) > kMaxDropout) return true;
  if (ahead > 0) return false;
  // A late packet is of a frame near the newest, and does not end a pause.
  const int64_t ms =
      static_cast<int32_t>(packet.timestamp - state_.highest_timestamp) / kTicksPerMs;
  return Since(state_.last_arrival, time) >= kPauseNs || ms > 1000 || ms < -3000;
}

void VideoStream::Add(const RtpPacket& packet, int64_t time, const Context& context) {
  const PayloadFormat& format = context.stream.FormatOf(packet.payload_type);
  const bool is_video = format.is_video() && !packet.payload.empty();
  // Audio is the other dataset's, and so are the key presses in its streams.
  const bool is_audio = format.is_audio() || format.codec == Codec::kEvents ||
                        format.codec == Codec::kComfortNoise ||
                        (format.name.empty() && packet.payload.size() == 4);
  if (!is_video && !is_audio && !packet.payload.empty()) {
    context.stream.LeaveOut(packet.payload_type, format, "which is not decoded");
  }
  if (!is_video && state_.has_video == 0) return;
  state_.has_video = 1;

  if (state_.highest != 0 && StartsAgain(packet, time)) {
    while (!held_.empty()) TakeFirst(context);
    state_.highest = state_.next = 0;
    state_.has_gap = 1;
  }
  if (state_.highest == 0) state_.highest = kFirstNumber + packet.sequence;
  const int64_t number =
      state_.highest + SequenceAhead(packet.sequence, static_cast<uint32_t>(state_.highest));
  if (number >= state_.highest) {
    state_.highest = number;
    state_.highest_timestamp = packet.timestamp;
  }
  state_.last_arrival = time;
  // A copy, or a packet that has been given up and counted.
  if (number < state_.next) return;
  const std::string_view payload = is_video ? packet.payload : std::string_view();
  if (held_
          .try_emplace(number, Held{time, packet.timestamp, packet.payload_type, packet.marker,
                                    std::string(payload)})
          .second) {
    state_.held_bytes += payload.size();
  }
  Release(time, context);
}

void VideoStream::Release(int64_t time, const Context& context) {
  const auto patience = static_cast<uint64_t>(context.stream.options.reorder_ms) * 1000000;
  while (!held_.empty() && (held_.begin()->first == state_.next ||
                            Distance(held_.begin()->second.time, time) >= patience ||
                            held_.size() > kMaxHeldPackets || state_.held_bytes > kMaxFrameBytes)) {
    TakeFirst(context);
  }
}

void VideoStream::TakeFirst(const Context& context) {
  const auto node = held_.extract(held_.begin());
  const Held& packet = node.mapped();
  state_.held_bytes -= packet.payload.size();
  if (state_.next != 0 && node.key() > state_.next) {
    state_.has_gap = 1;
    ReportLost(node.key() - state_.next, context.stream);
  }
  state_.next = node.key() + 1;
  const PayloadFormat& format = context.stream.FormatOf(packet.payload_type);
  if (packet.payload.empty() || !format.is_video()) return;

  const bool has_gap = std::exchange(state_.has_gap, 0) != 0;
  if (has_gap && state_.is_in_frame != 0) builder_.Lose();
  if (packet.timestamp != state_.timestamp || packet.payload_type != state_.payload_type)
    EndFrame(context);
  if (has_gap) state_.is_clean = 0;
  if (format.codec != state_.codec) {
    builder_ = {};
    state_.is_clean = 0;
    state_.codec = format.codec;
  }
  if (state_.is_in_frame == 0) BeginFrame(packet, context);
  ++state_.packets;
  state_.frame_bytes += packet.payload.size();
  if (!builder_.Add(format, packet.payload)) {
    ++state_.malformed;
    state_.is_clean = 0;
    const std::string_view name = format.facts().name;
    context.stream.Undecoded(Cat("malformed ", name), 1,
                             "packets are left out, because they are not ", name,
                             " in a packing that is read, or their frame is over 16 MiB;",
                             " if they are SRTP, srtp_keys= can give the key");
  }
  if (packet.marker != 0) EndFrame(context);
}

// Frames are placed by their timestamps, as audio is, and by the capture's clock where those jump.
void VideoStream::BeginFrame(const Held& packet, const Context& context) {
  const int64_t step = static_cast<int32_t>(packet.timestamp - state_.timestamp);
  const auto passed_ms = static_cast<int64_t>(Since(state_.arrival, packet.time) / 1000000);
  const int64_t step_ms = step / kTicksPerMs;
  // B-frames step back a little. A pause that the timestamps leave out is a jump too.
  const bool jumps = step_ms < -1000 || passed_ms - step_ms > 1000 ||
                     step_ms > std::max<int64_t>(context.stream.options.max_gap_ms, 1000);
  if (state_.has_frame == 0 || jumps) {
    if (state_.has_frame != 0 && std::exchange(state_.has_jumped, 1) == 0) {
      context.stream.Warn("a timestamp jump went back or past max_gap_ms, or left a pause out; the",
                          " video goes on by the capture's clock");
    }
    state_.start =
        state_.has_frame == 0 ? packet.time : std::max(packet.time, Later(state_.time, 1));
    state_.ticks = 0;
  } else {
    state_.ticks += step;
  }
  const __int128 time = state_.start + __int128{state_.ticks} * 1000000 / kTicksPerMs;
  state_.time = static_cast<int64_t>(std::clamp<__int128>(time, INT64_MIN, INT64_MAX));
  state_.arrival = packet.time;
  state_.timestamp = packet.timestamp;
  state_.payload_type = packet.payload_type;
  state_.has_frame = state_.is_in_frame = 1;
}

void VideoStream::EndFrame(const Context& context) {
  if (std::exchange(state_.is_in_frame, 0) == 0) return;
  state_.frame_bytes = 0;
  std::optional<CodedPicture> picture = builder_.Finish();
  if (!picture) return;
  if (picture->is_key != 0) state_.is_clean = 1;
  if (picture->is_whole == 0) state_.is_clean = 0;
  // Encrypted bytes pass for a frame now and then.
  if (state_.malformed > state_.packets / 4) {
    state_.is_clean = 0;
    const std::string_view name = FactsOf(state_.codec).name;
    return context.stream.Undecoded(Cat("malformed ", name), 1,
                                    "frames are left out, because much of the stream is not ",
                                    name);
  }
  context.queue->push_back({context.number,
                            std::move(picture->data),
                            {StreamHead::Of(context.stream, state_.payload_type, state_.codec),
                             state_.time, picture->is_key, state_.is_clean}});
}

void VideoStream::GiveUp(const Context& context) {
  while (!held_.empty()) TakeFirst(context);
  // The packet with the marker has not come.
  if (state_.is_in_frame != 0) {
    builder_.Lose();
    ReportLost(1, context.stream);
  }
  EndFrame(context);
}

void VideoStream::Close(const Context& context) {
  GiveUp(context);
  if (state_.has_video != 0) context.queue->push_back({context.number, {}, {}});
}

bool VideoStream::IsSound() const {
  return IsPosition(state_.highest) && IsPosition(state_.next) && IsPosition(state_.ticks) &&
         (state_.is_in_frame == 0 || FactsOf(state_.codec).kind == CodecFacts::kVideo) &&
         (held_.empty() || (IsPosition(held_.begin()->first) && IsPosition(held_.rbegin()->first)));
}

}  // namespace tfext::capture
