#include "kernels/core/capture/media/switchboard.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::capture {
namespace {

constexpr int32_t kRawIpLink = 101;
constexpr int32_t kSynFlag = 2;
constexpr size_t kMaxHandshakes = 65536;
constexpr const char* kNotRead = "is left out, because that transport is not read";

// By IP protocol number.
constexpr std::pair<int32_t, const char*> kOtherTransports[] = {
    {33, "DCCP"}, {132, "SCTP"}, {136, "UDP-Lite"}};

bool UsesPort(const Route& route, uint64_t port) {
  return route[0].port == port || route[1].port == port;
}

// What a TURN relay passes on (RFC 8656), in a channel or in a Send or Data indication. Other bytes
// come back as they are.
std::string_view WithoutTurn(std::string_view bytes) {
  Cursor rest(bytes, /*big_endian=*/true);
  const unsigned type = rest.Read<uint16_t>();
  const size_t length = rest.Read<uint16_t>();
  if (type >> 12U == 4 && length <= rest.remaining() && rest.remaining() - length < 4) {
    return rest.Take(length);
  }
  constexpr uint32_t kStunCookie = 0x2112a442;
  if ((type != 0x16 && type != 0x17) || rest.Read<uint32_t>() != kStunCookie) return bytes;
  for (rest.Take(12); rest.remaining() >= 4;) {
    constexpr uint16_t kData = 0x13;
    const auto attribute = rest.Read<uint16_t>();
    const size_t size = rest.Read<uint16_t>();
    if (attribute == kData) return rest.Take(size);
    rest.Take((size + 3) / 4 * 4);
  }
  return bytes;
}

}  // namespace

void Switchboard::Dispatch(const Packet& packet, int64_t time, int reassemblies_left) {
  Headers headers;
  Decode(packet, tunnels_, &headers);
  receiver_->OnHeaders(headers);
  if (headers.fragment) {
    if (reassemblies_left == 0) return;
    const std::string whole = fragments_.Add(packet, headers.fragment, time);
    if (!whole.empty()) Dispatch({{}, whole, 0, kRawIpLink}, time, reassemblies_left - 1);
    return;
  }
  if (headers.status != PacketStatus::kOk) return;
  Route route = {Endpoint{headers.src_ip, static_cast<uint64_t>(headers.src_port)},
                 Endpoint{headers.dst_ip, static_cast<uint64_t>(headers.dst_port)}};
  if (headers.protocol == kTcp || headers.protocol == kUdp) {
    const auto payload = packet.data.substr(headers.payload_offset, headers.payload_length);
    if (headers.protocol == kTcp) return AddSegment(route, headers, payload, time);
    constexpr uint64_t kIaxPort = 4569;
    if (route[0].port == kIaxPort && route[1].port == kIaxPort && !directory_.Find(route)) {
      return Report("IAX2", route, kNotRead);
    }
    return AddDatagram(route, kNoChannel, payload, headers.payload_is_cut, time);
  }
  for (const auto& [protocol, name] : kOtherTransports) {
    if (headers.protocol != protocol || headers.transport_offset == kAbsent) continue;
    // All three start with their ports.
    Cursor ports(packet.data.substr(headers.transport_offset), /*big_endian=*/true);
    for (Endpoint& end : route) end.port = ports.Read<uint16_t>();
    if (directory_.Find(route)) Report(Cat("RTP over ", name), route, kNotRead);
    if (UsesPort(route, 5060)) Report(Cat("SIP over ", name), route, kNotRead);
  }
}

void Switchboard::AddSegment(const Route& route, const Headers& headers, std::string_view payload,
                             int64_t time) {
  const bool is_syn = (static_cast<uint32_t>(headers.tcp_flags) & uint32_t{kSynFlag}) != 0;
  if (payload.empty() && !is_syn) return;
  const Directory::Ends ends = directory_.Find(route);
  for (const Media* media : {ends.receiver, ends.sender}) {
    if (media == nullptr || media->security != Security::kInTls) continue;
    if (!is_syn) Report("RTP over TLS", route, "is left out, because it is encrypted");
    return;
  }
  if (UsesPort(route, 5061) && StartsWith(payload, "\x17\x03")) {
    return Report("SIP over TLS", route,
                  "is encrypted, so its calls lack their names, payload types and keys");
  }
  const bool is_expected = ends || UsesPort(route, 5060) || UsesPort(route, 554);
  tcp_.Add(route, {static_cast<uint32_t>(headers.tcp_seq), payload, time, is_syn, is_expected},
           this);
}

// RFC 7983: the first byte tells the protocols on a media port apart.
void Switchboard::AddDatagram(const Route& route, int channel, std::string_view bytes, bool is_cut,
                              int64_t time) {
  if (const std::string_view text =
          bytes.substr(std::min(bytes.find_first_not_of("\r\n"), bytes.size()));
      const auto message = Message::Parse(text, /*is_datagram=*/true)) {
    return OnMessage(route, *message);
  }
  bytes = WithoutTurn(bytes);
  if (const auto header = ParseRtp(bytes, /*keep_padding=*/true)) {
    return receiver_->OnArrival({{route, header->ssrc}, channel, bytes, is_cut, time, *header});
  }
  AddHandshake(route, bytes);
}

void Switchboard::AddHandshake(const Route& route, std::string_view bytes) {
  if (bytes.size() < 24) return;
  const bool is_zrtp = bytes[0] == 0x10 && bytes.substr(4, 4) == "ZRTP";
  // RFC 6189: media is plain until the keys are confirmed, and again once both have agreed to that.
  const std::string_view type = bytes.substr(16, 8);
  if (is_zrtp && type == "ClearACK") {
    const auto entry = handshakes_.Find(EitherWay(route));
    if (entry != handshakes_.end()) handshakes_.Erase(entry);
  }
  // A DTLS handshake record of epoch 0.
  const bool is_dtls = StartsWith(bytes, "\x16\xfe") && Load<uint16_t>(&bytes[3]) == 0;
  if (is_zrtp ? !StartsWith(type, "Conf") : !is_dtls) return;
  Media media;
  directory_.Find(route).Describe(route, &media);
  handshakes_.Use(EitherWay(route))->second = {CallNumber(media.call.id), is_zrtp ? 1U : 0U};
  if (handshakes_.size() > kMaxHandshakes) handshakes_.Erase(handshakes_.begin());
}

const char* Switchboard::HandshakeOn(const Route& route, const CallNames& call) {
  if (handshakes_.empty()) return nullptr;
  const auto entry = handshakes_.Find(EitherWay(route));
  if (entry == handshakes_.end()) return nullptr;
  // A handshake can overtake the SDP, and is then of no call.
  if (entry->second.call == CallNumber("")) entry->second.call = CallNumber(call.id);
  if (entry->second.call != CallNumber(call.id)) return nullptr;
  handshakes_.Touch(entry);
  return entry->second.is_zrtp != 0 ? "ZRTP" : "DTLS-SRTP";
}

void Switchboard::Report(const std::string& what, const Route& route, const char* why) {
  if (reporter_->CountUndecoded(what)) {
    reporter_->Warn(Cat(what, ", first from ", NameOf(route), ", ", why));
  }
}

void Switchboard::OnMessage(const Route& route, const Message& message) {
  if (message.is_rtsp) {
    rtsp_.Add(route, message, ++serial_, &directory_);
  } else {
    dialogs_.Add(message, ++serial_, &directory_);
  }
}

void Switchboard::OnFrame(const Route& route, int channel, std::string_view frame, int64_t time) {
  AddDatagram(route, channel, frame, /*is_cut=*/false, time);
}

void Switchboard::OnGap(const Route& route) {
  Report("a gap in TCP", route, "takes the RTP packets or the signalling in it along");
}

}  // namespace tfext::capture
