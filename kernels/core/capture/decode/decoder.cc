#include "kernels/core/capture/decode/decoder.h"

#include <cstring>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

// Copying is quicker than the many small stores of a constructor. A compiler that sees the values
// clears the memory with a string instruction instead, which alone takes as long as decoding.
void Reset(Headers* headers) {
  static constexpr Headers kEmpty;
  const Headers* empty = &kEmpty;
  asm("" : "+r"(empty));
  *headers = *empty;
}

// A shortcut for most packets: well-formed TCP or UDP in plain IPv4 on Ethernet. False for any
// other. HeaderWalk is its twin, and the fuzzer holds them equal.
bool DecodeUsual(const Packet& packet, Tunnels tunnels, Headers* out) {
  constexpr int32_t kIp = 14;
  constexpr int32_t kTransport = kIp + 20;
  const char* const data = packet.data.data();
  if (packet.link_type != 1 || packet.data.size() < kTransport + 20) return false;
  const auto byte = [data](int32_t at) -> int32_t { return static_cast<uint8_t>(data[at]); };
  const auto word = [data](int32_t at) -> int32_t { return Load<uint16_t>(data + at, true); };
  const bool is_fragment = (word(kIp + 6) & 0x3fff) != 0;
  if (word(12) != HeaderWalk::kIpv4Type || byte(kIp) != 0x45 || is_fragment) return false;
  const int32_t ip_end = kIp + word(kIp + 2);
  const auto end = static_cast<int32_t>(std::min<size_t>(packet.data.size(), ip_end));
  const int32_t protocol = byte(kIp + 9);
  const bool is_tcp = protocol == kTcp;
  const int32_t payload = kTransport + (is_tcp ? byte(kTransport + 12) / 16 * 4 : 8);
  const bool usual = is_tcp
                         ? payload >= kTransport + 20
                         : protocol == kUdp && kTransport + word(kTransport + 4) == ip_end &&
                               (tunnels == Tunnels::kOuter ||
                                !HeaderWalk::MayBeTunnel(word(kTransport), word(kTransport + 2)));
  if (!usual || payload > end) return false;

  Reset(out);
  std::memcpy(out->link.dst_mac.data(), data, 6);
  std::memcpy(out->link.src_mac.data(), data + 6, 6);
  out->link.ether_type = HeaderWalk::kIpv4Type;
  out->network_offset = kIp;
  out->network_end = end;
  out->ip_version = 4;
  out->has_addresses = true;
  MapIpv4(data + kIp + 12, &out->src_ip);
  MapIpv4(data + kIp + 16, &out->dst_ip);
  out->protocol = protocol;
  out->ttl = byte(kIp + 8);
  out->ip_length = ip_end - kIp;
  out->fragment_offset = 0;
  out->transport_offset = kTransport;
  out->src_port = word(kTransport);
  out->dst_port = word(kTransport + 2);
  if (is_tcp) {
    out->tcp_seq = Load<uint32_t>(data + kTransport + 4, true);
    out->tcp_ack = Load<uint32_t>(data + kTransport + 8, true);
    out->tcp_flags = word(kTransport + 12) & 0x1ff;
    out->tcp_window = word(kTransport + 14);
  }
  out->payload_offset = payload;
  out->payload_length = end - payload;
  out->payload_is_cut = end < ip_end;
  return true;
}

}  // namespace

void HeaderWalk::Run(int32_t link_type) {
  Reset(out_);
  Link(link_type, 0);
  if (tunnels_ == Tunnels::kInnermostIp && other_ && !out_->has_addresses) *out_ = *other_;
}

void Decode(const Packet& packet, Tunnels tunnels, Headers* headers) {
  if (DecodeUsual(packet, tunnels, headers)) return;
  HeaderWalk(packet, tunnels, headers, 0, nullptr).Run(packet.link_type);
}

void DecodeAndLocate(const Packet& packet, unsigned mask, Headers* headers,
                     std::vector<ByteRange>* ranges) {
  HeaderWalk(packet, Tunnels::kOuter, headers, mask, ranges).Run(packet.link_type);
}

}  // namespace tfext::capture
