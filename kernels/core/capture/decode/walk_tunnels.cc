// Packets within packets. A header that does not look like the tunnel's stays plain payload.

#include <utility>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

constexpr unsigned kPppType = 0x880b;
constexpr unsigned kErspanType = 0x88be;
constexpr unsigned kErspan3Type = 0x22eb;

}  // namespace

bool HeaderWalk::GoDeeper(size_t at) {
  if (++depth_ <= kMaxTunnelDepth) return true;
  GiveUp(at);
  return false;
}

// Makes the packet at `at` the one to report, or with a mask, stops reporting.
bool HeaderWalk::Enter(size_t at) {
  if (tunnels_ == Tunnels::kOuter) {
    out_ = &other_.emplace();
    return GoDeeper(at);
  }
  if (!GoDeeper(at)) return false;
  const Headers& carrier = other_.emplace(*out_);
  *out_ = {};
  out_->link = carrier.link;
  out_->fragment = carrier.fragment;
  keeps_link_ = false;
  return true;
}

// The start of the packet that an ICMP message is about.
void HeaderWalk::Quotation(size_t at) {
  if (Has(at, 1) && Enter(at)) AnyIp(at);
}

void HeaderWalk::Carried(unsigned type, size_t at) {
  const bool known = type == kEthernetType || type == kPppType || type == kIpv4Type ||
                     type == kIpv6Type || type == kMplsType || type == kNshType;
  if (!known || !Enter(at)) return;
  if (type == kEthernetType) return Ethernet(at);
  if (type == kPppType) return Ppp(at);
  EtherType(type, at);
}

// RFC 2784 and 2890, PPTP's version 1 (RFC 2637), and draft-foschiano-erspan.
void HeaderWalk::Gre(size_t at) {
  if (!Has(at, 4)) return;
  const unsigned flags = U16(at);
  const unsigned type = U16(at + 2);
  const bool has_sequence = (flags & 0x1000U) != 0;
  if ((flags & 0x8000U) != 0) Locate(kMaskChecksums, at + 4, 2);
  // Source routes are obsolete, and made of addresses.
  if ((flags & 0x4000U) != 0 || (flags & 7U) > 1) return Locate(~0U, at + 4, end_);
  const unsigned optional_words = flags & ((flags & 7U) == 1 ? 0xb080U : 0xb000U);
  at += 4 + size_t{4} * __builtin_popcount(optional_words);
  if (!Has(at, 1)) return;  // PPTP's bare acknowledgement.
  if (type == kErspanType) return Carried(kEthernetType, has_sequence ? at + 8 : at);
  if (type != kErspan3Type) return Carried(type, at);
  if (!Has(at, 12)) return;
  const bool carries_ip = (U8(at + 10) >> 2U & 0x1fU) == 2;
  at += (U8(at + 11) & 1U) != 0 ? 20 : 12;
  if (!carries_ip) return Carried(kEthernetType, at);
  if (Enter(at)) AnyIp(at);
}

HeaderWalk::Layer HeaderWalk::TunnelBetween(unsigned source_port, unsigned destination_port) {
  struct Row {
    unsigned port;
    // Whether answers come from that port, and do not go to it as well.
    bool answers;
    // It may read eight bytes unchecked.
    Layer layer;
  };
  using W = HeaderWalk;
  static constexpr Row kTunnels[] = {
      {4789, false, &W::Vxlan},     {8472, false, &W::Vxlan}, {4790, false, &W::VxlanGpe},
      {6081, false, &W::Geneve},    {2152, true, &W::Gtp},    {5247, true, &W::Capwap},
      {37008, false, &W::Tzsp},     {1701, true, &W::L2tp},   {4754, false, &W::Gre},
      {6635, false, &W::MplsInUdp},
  };
  Layer answered = nullptr;
  for (const Row& row : kTunnels) {
    if (destination_port == row.port) return row.layer;
    if (row.answers && source_port == row.port) answered = row.layer;
  }
  return answered;
}

void HeaderWalk::UdpTunnel(unsigned source_port, unsigned destination_port, size_t at) {
  const Layer layer = TunnelBetween(source_port, destination_port);
  if (layer != nullptr && Has(at, 8)) (this->*layer)(at);
}

// RFC 7348: the flag for a valid identifier. The top bit belongs to the group policy extension.
void HeaderWalk::Vxlan(size_t at) {
  if ((U8(at) & 0x7fU) == 0x08 && U8(at + 7) == 0) Carried(kEthernetType, at + 8);
}

// draft-ietf-nvo3-vxlan-gpe.
void HeaderWalk::VxlanGpe(size_t at) {
  if ((U8(at) & 0xf8U) != 0x08 || U8(at + 7) != 0) return;
  const bool names_protocol = (U8(at) & 4U) != 0;
  Carried(names_protocol ? TypeOfNextProtocol(U8(at + 3)) : kEthernetType, at + 8);
}

// RFC 8926.
void HeaderWalk::Geneve(size_t at) {
  if (U8(at) >> 6U == 0) Carried(U16(at + 2), at + 8 + size_t{U8(at)} * 4);
}

// RFC 5415, 4.3. DTLS, keep-alives and the later fragments of a frame stay payload.
void HeaderWalk::Capwap(size_t at) {
  const uint32_t word = U32(at);
  const size_t size = size_t{word >> 19U & 0x1fU} * 4;
  const bool keeps_alive = (word & 0x08U) != 0;
  const bool is_native = (word & 0x100U) != 0;
  const bool is_wifi = (word >> 9U & 0x1fU) == 1;
  if (U8(at) != 0 || size < 8 || keeps_alive || U16(at + 6) != 0 || !Has(at, size + 2)) return;
  Locate(kMaskMac, at + 8, size - 8);  // The radio's address.
  at += size;
  if (!is_native) return Carried(kEthernetType, at);
  // Cisco swaps the first two bytes, which shows as a version of 802.11 that does not exist.
  if (is_wifi && Enter(at)) WifiFrame(at, /*padded=*/false, /*swapped=*/(U8(at) & 3U) != 0);
}

// The TaZmen Sniffer Protocol, in which MikroTik's routers and some access points mirror traffic.
void HeaderWalk::Tzsp(size_t at) {
  constexpr std::pair<unsigned, int32_t> kLinkTypes[] = {
      {1, 1}, {2, 6}, {4, 9}, {5, 10}, {7, 101}, {18, 105}, {119, 119}, {127, 163}};
  constexpr unsigned kPadding = 0;
  constexpr unsigned kEnd = 1;
  if (U8(at) != 1 || U8(at + 1) > 1) return;
  size_t tag = at + 4;
  while (Has(tag, 2) && U8(tag) != kEnd) tag += U8(tag) == kPadding ? 1 : 2 + U8(tag + 1);
  if (!Has(tag, 2)) return;
  for (const auto& [encapsulation, link_type] : kLinkTypes) {
    if (U16(at + 2) != encapsulation) continue;
    Locate(kMaskMac, at + 4, tag - at - 4);  // The sensor's address.
    if (Enter(tag + 1)) Link(link_type, tag + 1);
    return;
  }
}

// RFC 2661, 3.1: a data message of version 2.
void HeaderWalk::L2tp(size_t at) {
  const unsigned flags = U16(at);
  if ((flags & 0xb4ffU) != 2) return;
  at += 6 + ((flags & 0x4000U) != 0 ? 2 : 0) + ((flags & 0x0800U) != 0 ? 4 : 0);
  if ((flags & 0x0200U) != 0 && Has(at, 2)) at += 2 + U16(at);
  if (Has(at, 2)) Carried(kPppType, at);
}

// RFC 7510. Any bytes pass for labels, so what follows them has to convince.
void HeaderWalk::MplsInUdp(size_t at) {
  size_t inner = at + 4;
  while (Has(inner, 6) && (U8(inner - 2) & 1U) == 0) inner += 4;
  if (!Has(inner, 6)) return;
  const unsigned version = U8(inner) >> 4U;
  const size_t length = version == 4 ? U16(inner + 2) : 40 + U16(inner + 4);
  const bool is_ip = (version == 4 || version == 6) && inner + length == frame_end_;
  if (is_ip || LooksLikeEthernet(inner) || LooksLikeEthernet(inner + 4)) Carried(kMplsType, at);
}

// 3GPP TS 29.281, 5.1.
void HeaderWalk::Gtp(size_t at) {
  constexpr unsigned kUserData = 255;
  const unsigned flags = U8(at);
  if (flags >> 4U != 3 || U8(at + 1) != kUserData) return;
  at += (flags & 7U) != 0 ? 12 : 8;
  // Each extension header ends with the type of the next.
  for (bool extended = (flags & 4U) != 0; extended && Has(at, 1) && U8(at - 1) != 0;) {
    if (U8(at) == 0) return Locate(~0U, at, end_);
    at += size_t{U8(at)} * 4;
  }
  if (!Has(at, 1)) return;
  const unsigned version = U8(at) >> 4U;
  if ((version == 4 || version == 6) && Enter(at)) AnyIp(at);
}

}  // namespace tfext::capture
