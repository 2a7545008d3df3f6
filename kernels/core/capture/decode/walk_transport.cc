// What IP carries.

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {

void HeaderWalk::Transport(unsigned protocol, size_t at) {
  out_->transport_offset = Int(at);
  switch (protocol) {
    case kTcp:
      return Tcp(at);
    case kUdp:
      return Udp(at, /*lite=*/false);
    case 136:
      return Udp(at, /*lite=*/true);
    case 1:
      return Icmp(at, /*version6=*/false);
    case 58:
      return Icmp(at, /*version6=*/true);
    case 132:  // SCTP
      Ports(at);
      Locate(kMaskChecksums, at + 8, 4);
      if (Need(at, 12)) Payload(at + 12);
      return;
    case 2:  // IGMP: group and source addresses.
      Locate(kMaskChecksums, at + 2, 2);
      Locate(kMaskIp, at + 4, end_);
      return Payload(at);
    case 4:
    case 41:
      Payload(at);
      if (looks_inside() && Enter(at)) AnyIp(at);
      return;
    case 47:
      Payload(at);
      if (looks_inside()) Gre(at);
      return;
    default:
      return Payload(at);
  }
}

void HeaderWalk::Payload(size_t at) {
  out_->payload_offset = Int(at);
  out_->payload_length = Int(end_ - at);
  out_->payload_is_cut = end_ < frame_end_;
  if ((mask_ & kMaskSni) != 0) LocateServerName(at);
}

void HeaderWalk::Ports(size_t at) {
  Locate(kMaskPorts, at, 4);
  if (!Has(at, 4)) return;
  out_->src_port = Int(U16(at));
  out_->dst_port = Int(U16(at + 2));
}

void HeaderWalk::Tcp(size_t at) {
  Ports(at);
  Locate(kMaskSequence, at + 4, 8);
  Locate(kMaskChecksums, at + 16, 2);
  if (Has(at, 16)) {
    out_->tcp_seq = U32(at + 4);
    out_->tcp_ack = U32(at + 8);
    out_->tcp_flags = Int(U16(at + 12) & 0x1ffU);
    out_->tcp_window = Int(U16(at + 14));
  }
  if (!Need(at, 20)) return;
  const size_t size = size_t{U8(at + 12) >> 4U} * 4;
  if (size < 20) return GiveUp(at + 20);
  if (mask_ != 0) LocateInTcpOptions(at + 20, at + size);
  if (Need(at, size)) Payload(at + size);
}

void HeaderWalk::Udp(size_t at, bool lite) {
  Ports(at);
  Locate(kMaskChecksums, at + 6, 2);
  if (!Need(at, 8)) return;
  // 0 is for jumbograms, and in UDP-Lite the field is the checksum's coverage.
  const size_t length = lite ? 0 : U16(at + 4);
  if (length != 0) {
    if (length < 8 || at + length > declared_end_) return GiveUp(at + 8);
    frame_end_ = std::min(frame_end_, at + length);
    end_ = std::min(end_, frame_end_);
  }
  Payload(at + 8);
  if (looks_inside()) UdpTunnel(U16(at), U16(at + 2), at + 8);
}

void HeaderWalk::Icmp(size_t at, bool version6) {
  Locate(kMaskChecksums, at + 2, 2);
  if (Has(at, 2)) {
    out_->icmp_type = Int(U8(at));
    out_->icmp_code = Int(U8(at + 1));
  }
  if (Need(at, 8)) Payload(at + 8);
  if (mask_ == 0 || !Has(at, 1)) return;
  if (version6) return LocateInIcmpv6(at);
  LocateInIcmp(at);
}

}  // namespace tfext::capture
