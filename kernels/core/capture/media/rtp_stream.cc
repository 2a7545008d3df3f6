#include "kernels/core/capture/media/rtp_stream.h"

#include <arpa/inet.h>

#include <cstdio>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::capture {
namespace {

std::string NameOf(const Endpoint& endpoint) {
  char text[INET6_ADDRSTRLEN] = "";
  inet_ntop(AF_INET6, endpoint.ip.data(), text, sizeof text);
  const std::string address = text;
  const std::string mapped = "::ffff:";
  return Cat(StartsWith(address, mapped) ? address.substr(mapped.size()) : "[" + address + "]", ":",
             endpoint.port);
}

// A key, a volume with the reserved bit clear, and a duration.
bool LooksLikeKeyPress(const RtpPacket& packet) {
  constexpr unsigned kFirstDynamicType = 96;
  return packet.payload_type >= kFirstDynamicType && packet.payload.size() == 4 &&
         static_cast<uint8_t>(packet.payload[0]) <= 16 &&
         (static_cast<uint8_t>(packet.payload[1]) & 0x40U) == 0;
}

}  // namespace

std::string NameOf(const StreamKey& key) {
  char ssrc[16];
  std::snprintf(ssrc, sizeof ssrc, "0x%08x", static_cast<unsigned>(key.ssrc));
  return Cat("RTP stream ", &ssrc[0], " from ", NameOf(key.route[0]), " to ", NameOf(key.route[1]));
}

void RtpStream::Describe(const Media& media) {
  if (media.serial > media_.serial) media_ = media;
}

PayloadFormat RtpStream::FormatOf(const RtpPacket& packet, const PayloadFormats& fallback) const {
  for (const PayloadFormats* formats : {&media_.formats, &fallback}) {
    const auto found = formats->find(packet.payload_type);
    if (found != formats->end()) return found->second;
  }
  // In another codec, a packet of four bytes is that codec's.
  const bool is_other =
      reported_types_.find(static_cast<char>(packet.payload_type)) != std::string::npos;
  if (!is_other && LooksLikeKeyPress(packet)) return PayloadFormat::Parse("telephone-event/8000");
  return PayloadFormat::OfStaticType(packet.payload_type);
}

void RtpStream::Add(const RtpPacket& packet, int64_t time, const PayloadFormats& fallback,
                    const Context& context) {
  if (packet.payload.empty()) return;  // It keeps a NAT open.
  const PayloadFormat format = FormatOf(packet, fallback);
  if (media_.encrypted != 0 || format.codec == Codec::kOther) {
    ReportUndecoded(packet.payload_type, format, context);
  } else if (format.codec == Codec::kEvents) {
    if (!track_.has_audio()) payload_type_ = packet.payload_type;
    track_.AddEvents(packet, format, time);
  } else if (format.is_audio()) {
    // A row has one rate.
    if (track_.has_audio() && format.rate != track_.rate()) Close(context);
    if (!track_.has_audio()) payload_type_ = packet.payload_type;
    track_.AddAudio(packet, format, time, context.options);
    Release(track_.OverduePosition(context.options), context);
  }
}

void RtpStream::ReportUndecoded(uint8_t payload_type, const PayloadFormat& format,
                                const Context& context) {
  const std::string name =
      format.name.empty() ? Cat("payload type ", payload_type) : Quoted(format.name);
  context.reporter->CountUndecoded(media_.encrypted != 0 ? "SRTP" : Cat("RTP ", name));
  if (reported_types_.find(static_cast<char>(payload_type)) != std::string::npos) return;
  reported_types_ += static_cast<char>(payload_type);
  std::string reason = Cat("is ", Quoted(format.name), "; only PCMU, PCMA and L16 are decoded");
  if (format.name.empty()) reason = "is described by no SDP; payload_types= can name it";
  if (media_.encrypted != 0) reason = "is encrypted (SRTP)";
  context.reporter->Warn(Cat(NameOf(context.key), ": payload type ", payload_type,
                             " is left out, because it ", reason));
}

void RtpStream::Release(int64_t position, const Context& context) {
  while (auto clip = track_.CutUpTo(position, context.options)) Deliver(std::move(*clip), context);
  // Without audio there is no chunk for a key press to wait for.
  if (track_.has_audio() || context.options.chunk_ms == 0) return;
  if (auto clip = track_.CutRest()) Deliver(std::move(*clip), context);
}

void RtpStream::Close(const Context& context) {
  // The last chunk takes the remaining key presses, even if it is a whole one.
  Release(track_.end() - 1, context);
  if (auto clip = track_.CutRest()) Deliver(std::move(*clip), context);
  if (track_.late_packets() > 0) {
    context.reporter->Warn(
        Cat(NameOf(context.key), ": ", track_.late_packets(), " packets, or copies of packets,",
            " came after their chunk was released; a larger reorder_ms waits longer"));
  }
  if (track_.jumps() > 0) {
    context.reporter->Warn(Cat(NameOf(context.key), ": ", track_.jumps(),
                               " timestamp jumps went back or past",
                               " max_gap_ms; the audio goes on by the capture's clock"));
  }
  track_ = {};
}

void RtpStream::Deliver(Clip clip, const Context& context) const {
  context.rows->push_back({context.key, payload_type_, track_.rate(), std::move(clip)});
}

}  // namespace tfext::capture
