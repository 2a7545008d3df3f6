// Packets within packets. A header that does not look like the tunnel's stays plain payload.

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

constexpr unsigned kEthernetType = 0x6558;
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
                     type == kIpv6Type || type == 0x8847;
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

void HeaderWalk::UdpTunnel(unsigned source_port, unsigned destination_port, size_t at) {
  constexpr unsigned kVxlanPort = 4789;
  constexpr unsigned kLinuxVxlanPort = 8472;
  constexpr unsigned kGenevePort = 6081;
  constexpr unsigned kGtpPort = 2152;
  if (!Has(at, 8)) return;
  if (destination_port == kVxlanPort || destination_port == kLinuxVxlanPort) {
    // RFC 7348: the flag for a valid identifier. The top bit belongs to the group policy extension.
    if ((U8(at) & 0x7fU) == 0x08 && U8(at + 7) == 0) Carried(kEthernetType, at + 8);
  } else if (destination_port == kGenevePort) {
    if (U8(at) >> 6U == 0) Carried(U16(at + 2), at + 8 + size_t{U8(at)} * 4);  // RFC 8926.
  } else if (destination_port == kGtpPort || source_port == kGtpPort) {
    Gtp(at);
  }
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
