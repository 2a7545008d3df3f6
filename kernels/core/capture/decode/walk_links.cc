// Link layers. The numbers are the LINKTYPE values of tcpdump.org.

#include <cstring>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {

void HeaderWalk::Link(int32_t link_type, size_t at) {
  struct Row {
    int32_t type;
    Layer layer;
    // Bytes in front of the layer that say nothing that we report.
    size_t prefix = 0;
  };
  using W = HeaderWalk;
  static constexpr Row kLinks[] = {
      {1, &W::Ethernet},       {101, &W::AnyIp},         {113, &W::Cooked},
      {276, &W::Cooked2},      {127, &W::Radiotap},      {0, &W::Loopback},  // NULL
      {6, &W::TokenRing},      {9, &W::Serial},                              // PPP
      {10, &W::Fddi},          {12, &W::AnyIp},  // The values of DLT_RAW, which some writers store.
      {14, &W::AnyIp},         {50, &W::Serial},  // PPP_HDLC
      {51, &W::Pppoe},         {100, &W::Llc},    // ATM_RFC1483
      {104, &W::CiscoHdlc},    {105, &W::Wifi},          {107, &W::FrameRelay},
      {108, &W::Loopback},                            // LOOP
      {109, &W::Enc},          {112, &W::CiscoHdlc},  // BSD/OS's number for it.
      {117, &W::Pflog},        {119, &W::Prism},         {163, &W::Prism},  // AVS
      {192, &W::Ppi},          {204, &W::Serial, 1},  // These three start with the direction.
      {205, &W::CiscoHdlc, 1}, {206, &W::FrameRelay, 1}, {219, &W::Mpls},
      {226, &W::Ipnet},        {228, &W::Ipv4},          {229, &W::Ipv6},
      {239, &W::Nflog},        {240, &W::Ethernet, 4},  // NETANALYZER
      {242, &W::Ipoib},        {258, &W::Pktap},
  };
  for (const Row& row : kLinks) {
    if (row.type != link_type) continue;
    if (Need(at, row.prefix)) (this->*row.layer)(at + row.prefix);
    return;
  }
  out_->obstacle = Obstacle::kLinkType;
  out_->obstacle_number = link_type;
  GiveUp(at, PacketStatus::kUnsupportedLink);
}

void HeaderWalk::NotIp(size_t at, Obstacle obstacle, unsigned number) {
  out_->status = PacketStatus::kNotIp;
  out_->obstacle = obstacle;
  out_->obstacle_number = Int(number);
  out_->network_offset = Int(at);
  out_->network_end = Int(end_);
}

void HeaderWalk::SetMacs(size_t source, size_t destination) {
  if (keeps_link_) return;
  out_->link = {};
  std::memcpy(out_->link.src_mac.data(), data_ + source, 6);
  std::memcpy(out_->link.dst_mac.data(), data_ + destination, 6);
}

// Each system has its own number for IPv6.
void HeaderWalk::Family(uint32_t family, size_t at) {
  if (family == 2) return Ipv4(at);
  for (const uint32_t ipv6 : {10, 23, 24, 26, 28, 30}) {
    if (family == ipv6) return Ipv6(at);
  }
  NotIp(at, Obstacle::kAddressFamily, family);
}

// A number below 65536 in four bytes of the writer's order.
uint32_t HeaderWalk::SmallWord(size_t at) const {
  return U16(at) == 0 ? U32(at) : Load<uint32_t>(data_ + at);
}

void HeaderWalk::Loopback(size_t at) {
  if (Need(at, 4)) Family(SmallWord(at), at + 4);
}

// What BSD's IPsec has decrypted.
void HeaderWalk::Enc(size_t at) {
  if (Need(at, 12)) Family(SmallWord(at), at + 12);
}

void HeaderWalk::Ipnet(size_t at) {
  if (Need(at, 24)) Family(U8(at + 1), at + 24);
}

void HeaderWalk::Pflog(size_t at) {
  if (!Need(at, 2)) return;
  const size_t size = (U8(at) + 3) / 4 * size_t{4};
  if (size < 4) return GiveUp(at);
  // OpenBSD adds the addresses and ports after translation.
  if (size > 64) Locate(kMaskIp | kMaskPorts, at + 64, size - 64);
  if (Need(at, size)) Family(U8(at + 1), at + size);
}

void HeaderWalk::Nflog(size_t at) {
  constexpr unsigned kPacketHeader = 1;
  constexpr unsigned kPayload = 9;
  if (!Need(at, 4)) return;
  const unsigned family = U8(at);
  unsigned ether_type = 0;
  for (at += 4; at < frame_end_;) {
    if (!Need(at, 4)) return;
    // The attributes are in the writer's order. A type has two flags above a small number.
    const bool big = (U8(at + 2) & 0x3fU) == 0;
    const size_t size = Load<uint16_t>(data_ + at, big);
    const unsigned type = Load<uint16_t>(data_ + at + 2, big) & 0x3fffU;
    if (size < 4) return GiveUp(at);
    if (type == kPayload) {
      // For a bridge or ARP, the family names the table and not the packet.
      const bool by_type = family != 2 && family != 10 && ether_type != 0;
      return by_type ? EtherType(ether_type, at + 4) : Family(family, at + 4);
    }
    if (type == kPacketHeader && Has(at + 4, 2)) ether_type = U16(at + 4);
    // Several attributes hold link addresses, and that of the connection holds all the others.
    if (size > 8) Locate(kMaskMac | kMaskIp | kMaskPorts, at + 4, size - 4);
    at += (size + 3) / 4 * 4;
  }
  NotIp(end_, Obstacle::kLinkControl);
}

void HeaderWalk::Cooked(size_t at) {
  CookedFields(at + 16, /*type_at=*/at + 14, /*device_at=*/at + 2, /*length_at=*/at + 5);
}

void HeaderWalk::Cooked2(size_t at) {
  CookedFields(at + 20, /*type_at=*/at, /*device_at=*/at + 8, /*length_at=*/at + 11);
}

void HeaderWalk::CookedFields(size_t end, size_t type_at, size_t device_at, size_t length_at) {
  constexpr unsigned kNetlinkDevice = 824;
  const size_t address_at = length_at + 1;
  // On a tunnel device the sender's link address is an IP address.
  const bool is_mac = Has(length_at, 1) && U8(length_at) == 6;
  Locate(is_mac ? kMaskMac : kMaskMac | kMaskIp, address_at, 8);
  if (!Need(0, end)) return;
  if (is_mac) std::memcpy(out_->link.src_mac.data(), data_ + address_at, 6);
  if (U16(device_at) == kNetlinkDevice) return NotIp(end, Obstacle::kLinkControl);
  // Of Linux's own small numbers, only 4 announces an LLC header.
  const unsigned type = U16(type_at);
  if (type < kFirstType && type != 4) return NotIp(end, Obstacle::kLinuxProtocol, type);
  EtherType(type, end);
}

void HeaderWalk::Ppi(size_t at) {
  if (!Need(at, 8)) return;
  const size_t size = Load<uint16_t>(data_ + at + 2);
  if (U8(at) != 0 || size < 8) return GiveUp(at);
  if (Need(at, size) && GoDeeper(at)) Link(Load<int32_t>(data_ + at + 4), at + size);
}

void HeaderWalk::Pktap(size_t at) {
  if (!Need(at, 12)) return;
  const size_t size = Load<uint32_t>(data_ + at);
  if (size < 12) return GiveUp(at);
  if (!Need(at, size)) return;
  const bool has_packet = Load<uint32_t>(data_ + at + 4) == 1;
  if (!has_packet) return NotIp(at + size, Obstacle::kLinkControl);
  if (GoDeeper(at)) Link(Load<int32_t>(data_ + at + 8), at + size);
}

// RFC 4391, behind 40 bytes that hold the InfiniBand addresses.
void HeaderWalk::Ipoib(size_t at) {
  Locate(kMaskMac, at, 40);
  if (Need(at, 44)) EtherType(U16(at + 40), at + 44);
}

void HeaderWalk::Fddi(size_t at) {
  Locate(kMaskMac, at + 1, 12);
  if (!Need(at, 13)) return;
  SetMacs(at + 7, at + 1);
  Llc(at + 13);
}

void HeaderWalk::TokenRing(size_t at) {
  Locate(kMaskMac, at + 2, 12);
  if (!Need(at, 15)) return;
  SetMacs(at + 8, at + 2);
  const bool has_route = (U8(at + 8) & 0x80U) != 0;
  Llc(at + 14 + (has_route ? U8(at + 14) & 0x1fU : 0));
}

// Routers write both kinds of frame under PPP's link types.
void HeaderWalk::Serial(size_t at) {
  if (Has(at, 2) && (U16(at) & 0x7fffU) == 0x0f00) return CiscoHdlc(at);
  Ppp(at);
}

void HeaderWalk::CiscoHdlc(size_t at) {
  if (Need(at, 4)) EtherType(U16(at + 2), at + 4);
}

// RFC 2427, or Cisco's form with an EtherType behind the address.
void HeaderWalk::FrameRelay(size_t at) {
  // The last of the address's two to four bytes is odd.
  const size_t last = at + 3;
  for (++at; at < last && Has(at, 1) && (U8(at) & 1U) == 0;) ++at;
  if (!Need(++at, 2)) return;
  if (U8(at) != 3) return EtherType(U16(at), at + 2);
  at += U8(at + 1) == 0 ? 2 : 1;  // Padding.
  if (!Need(at, 1)) return;
  const unsigned protocol = U8(at++);
  if (protocol == 0xcc || protocol == 0x8e) return AnyIp(at);
  if (protocol == 0xcf) return Ppp(at);
  if (protocol == 0x08 || protocol == 0x09) return NotIp(at, Obstacle::kLinkControl);
  if (protocol == 0x80) {  // SNAP
    if (!Need(at, 5)) return;
    const uint32_t organisation = U32(at) >> 8U;
    if (organisation == 0) return EtherType(U16(at + 3), at + 5);
    if (IsBridgedEthernet(organisation, U16(at + 3))) return InnerEthernet(at + 5);
  }
  NotIp(at, Obstacle::kFrameRelayProtocol, protocol);
}

void HeaderWalk::Ppp(size_t at) {
  if (Has(at, 2) && U16(at) == 0xff03) at += 2;
  // RFC 1661, 6.5: an odd first byte is a compressed protocol number.
  const size_t size = Has(at, 1) && (U8(at) & 1U) != 0 ? 1 : 2;
  if (!Need(at, size)) return;
  const unsigned protocol = size == 1 ? U8(at) : U16(at);
  at += size;
  if (protocol == 0x21) return Ipv4(at);
  if (protocol == 0x57) return Ipv6(at);
  if (protocol == 0x281 || protocol == 0x283) return Mpls(at);
  // RFC 1661, 2: the upper half of the numbers is for negotiation.
  NotIp(at, protocol >= 0x8000 ? Obstacle::kLinkControl : Obstacle::kPppProtocol, protocol);
}

}  // namespace tfext::capture
