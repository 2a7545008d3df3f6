#include "kernels/core/capture/media/audio_stream.h"

#include <optional>
#include <utility>

namespace tfext::capture {
namespace {

// A key, a volume with the reserved bit clear, a duration, and perhaps zeros.
bool LooksLikeKeyPress(const RtpPacket& packet) {
  constexpr unsigned kFirstDynamicType = 96;
  constexpr size_t kMaxFilled = 16;
  const std::string_view payload = packet.payload;
  return packet.payload_type >= kFirstDynamicType && payload.size() % 4 == 0 &&
         payload.size() <= kMaxFilled && payload.find_first_not_of('\0', 4) == std::string::npos &&
         static_cast<uint8_t>(payload[0]) <= 16 && (static_cast<uint8_t>(payload[1]) & 0x40U) == 0;
}

}  // namespace

const PayloadFormat& AudioStream::FormatOf(const RtpPacket& packet,
                                           const StreamContext& context) const {
  static const auto* const events = new PayloadFormat(PayloadFormat::Parse("telephone-event/8000"));
  const PayloadFormat& format = context.FormatOf(packet.payload_type);
  if (!format.name.empty()) return format;
  // In another codec, a packet of four bytes is that codec's.
  const bool is_other =
      other_types_.find(static_cast<char>(packet.payload_type)) != std::string::npos;
  return !is_other && LooksLikeKeyPress(packet) ? *events : format;
}

void AudioStream::Add(const RtpPacket& packet, int64_t time, const Context& context) {
  // An empty packet keeps a NAT open.
  if (packet.payload.empty()) return reception_.Count(packet, false);
  const StreamContext& stream = context.stream;
  const PayloadFormat& format = FormatOf(packet, stream);
  if (format.codec == Codec::kEvents) {
    if (!track_.has_audio()) {
      payload_type_ = packet.payload_type;
      codec_ = format.codec;
    }
    track_.AddEvents(packet, format, time);
  } else if (format.is_audio() && stream.codecs->Obstacle(format.codec).empty()) {
    if (std::optional<Sound> sound = Unpack(format, packet.payload)) {
      return AddAudio(packet, format, std::move(*sound), time, context);
    }
    const std::string_view name = format.facts().name;
    stream.Undecoded(Cat("malformed ", name), 1, "packets of payload type ", packet.payload_type,
                     " are left out, because they are not ", name, " in a packing that is read");
  } else if (format.codec != Codec::kComfortNoise) {
    LeaveOut(packet.payload_type, format, stream);
  }
  reception_.Count(packet, false);
}

void AudioStream::AddAudio(const RtpPacket& packet, const PayloadFormat& format, Sound sound,
                           int64_t time, const Context& context) {
  // A track has one rate.
  std::optional<int64_t> start;
  if (track_.has_audio() && format.sample_rate() != track_.rate()) {
    if (context.conversation != nullptr) {
      if (track_.Precedes(packet, time)) {
        context.stream.Undecoded("RTP behind a change of rate", 1,
                                 "packets are left out, because they came after a change of rate");
        return reception_.Count(packet, false);
      }
      start = track_.TimeToGoOn(packet, time, context.options);
    }
    Close(context);
  }
  if (!track_.has_audio()) {
    payload_type_ = packet.payload_type;
    codec_ = format.codec;
  }
  const auto step = track_.AddAudio(packet, format, std::move(sound), time, context.options);
  if (start) track_.MoveStartTo(*start);
  reception_.Count(packet, step != AudioTrack::Step::kGoesOn);
  reception_.Time(packet, format.rate, time, step == AudioTrack::Step::kJumps);
  Release(track_.OverduePosition(context.options), context);
}

void AudioStream::LeaveOut(uint8_t payload_type, const PayloadFormat& format,
                           const StreamContext& context) {
  const auto type = static_cast<char>(payload_type);
  if (other_types_.find(type) == std::string::npos) other_types_ += type;
  std::string why = "which is not decoded";
  if (format.is_video()) why = "which RtpVideoDataset reads";
  if (format.is_audio()) why = context.codecs->Obstacle(format.codec);
  context.LeaveOut(payload_type, format, why);
}

void AudioStream::Release(int64_t position, const Context& context) {
  Codecs* const codecs = context.stream.codecs;
  while (auto clip = track_.CutUpTo(position, context.options, codecs)) {
    Deliver(std::move(*clip), context);
  }
  // Without audio there is no chunk for a key press to wait for.
  if (track_.has_audio() || context.options.chunk_ms == 0) return;
  if (auto clip = track_.CutRest(codecs)) Deliver(std::move(*clip), context);
}

void AudioStream::Close(const Context& context) {
  // The last chunk takes the remaining key presses, even if it is a whole one.
  Release(track_.end() - 1, context);
  if (auto clip = track_.CutRest(context.stream.codecs)) Deliver(std::move(*clip), context);
  if (context.conversation != nullptr) context.conversation->mix.EndTrack(context.number);
  if (track_.late_packets() > 0) {
    context.stream.Warn(track_.late_packets(), " packets, or copies of packets, came after their",
                        " chunk was released; a larger reorder_ms waits longer");
  }
  if (track_.jumps() > 0) {
    context.stream.Warn(track_.jumps(), " timestamp jumps went back or past max_gap_ms, or left a",
                        " pause out; the audio goes on by the capture's clock");
  }
  track_ = {};
}

void AudioStream::Deliver(Clip&& clip, const Context& context) {
  if (const int64_t refused = track_.TakeRefusedFrames(); refused > 0) {
    const std::string_view name = FactsOf(codec_).name;
    context.stream.Undecoded(Cat("damaged ", name), refused, "frames of ", name,
                             " are left out, because the decoder refuses them");
  }
  AudioRow row{StreamHead::Of(context.stream, payload_type_, codec_), track_.rate(),
               std::move(clip), counts()};
  if (context.conversation == nullptr) return context.rows->push_back(std::move(row));
  context.conversation->Add(context.number, static_cast<int>(seat.channel), std::move(row),
                            context.stream);
}

}  // namespace tfext::capture
