// Link layers. The numbers are the LINKTYPE values of tcpdump.org.

#include <cstring>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

constexpr unsigned kArpType = 0x0806;
constexpr unsigned kReverseArpType = 0x8035;
// A smaller number in place of a type is an 802.3 length.
constexpr unsigned kFirstType = 0x0600;

bool IsVlanType(unsigned type) { return type == 0x8100 || type == 0x88a8 || type == 0x9100; }

}  // namespace

void HeaderWalk::Link(int32_t link_type) {
  switch (link_type) {
    case 1:
      return Ethernet(0);
    case 0:    // NULL
    case 108:  // LOOP
      return Loopback();
    case 9:   // PPP
    case 50:  // PPP_HDLC
      return Ppp(0);
    case 51:  // PPP_ETHER
      return Pppoe(0);
    case 12:  // The values of DLT_RAW, which some writers store.
    case 14:
    case 101:
      return AnyIp(0);
    case 104:  // C_HDLC
      if (Need(0, 4)) EtherType(U16(2), 4);
      return;
    case 105:
      return Wifi(0, /*padded=*/false);
    case 113:  // LINUX_SLL
      return Cooked(16, /*type_at=*/14, /*device_at=*/2, /*length_at=*/5, /*address_at=*/6);
    case 127:
      return Radiotap();
    case 219:
      return Mpls(0);
    case 228:
      return Ipv4(0);
    case 229:
      return Ipv6(0);
    case 276:  // LINUX_SLL2
      return Cooked(20, /*type_at=*/0, /*device_at=*/8, /*length_at=*/11, /*address_at=*/12);
    default:
      return GiveUp(0, PacketStatus::kUnsupportedLink);
  }
}

void HeaderWalk::SetMacs(size_t source, size_t destination) {
  if (keeps_link_) return;
  out_->link = {};
  std::memcpy(out_->link.src_mac.data(), data_ + source, 6);
  std::memcpy(out_->link.dst_mac.data(), data_ + destination, 6);
}

void HeaderWalk::NotIp(size_t at) {
  out_->status = PacketStatus::kNotIp;
  out_->network_offset = Int(at);
  out_->network_end = Int(end_);
}

void HeaderWalk::Ethernet(size_t at) {
  Locate(kMaskMac, at, 12);
  if (!Need(at, 14)) return;
  SetMacs(at + 6, at);
  EtherType(U16(at + 12), at + 14);
}

void HeaderWalk::EtherType(unsigned type, size_t at) {
  LinkHeader unreported;
  LinkHeader& link = keeps_link_ ? unreported : out_->link;
  while (type < kFirstType || IsVlanType(type)) {
    if (type < kFirstType) {
      if (!Snap(&at, &type)) return;
      continue;
    }
    if (!Need(at, 4)) return;
    link.inner_vlan_id = Int(U16(at) & 0xfffU);
    if (link.vlan_id == kAbsent) link.vlan_id = link.inner_vlan_id;
    type = U16(at + 2);
    at += 4;
  }
  link.ether_type = Int(type);
  switch (type) {
    case kIpv4Type:
      return Ipv4(at);
    case kIpv6Type:
      return Ipv6(at);
    case 0x8847:
    case 0x8848:
      return Mpls(at);
    case 0x8864:
      return Pppoe(at);
    case kArpType:
    case kReverseArpType:
      LocateInArp(at);
      [[fallthrough]];
    default:
      return NotIp(at);
  }
}

// 802.2 LLC. True if a SNAP header gives an EtherType; else the walk has ended.
bool HeaderWalk::Snap(size_t* at, unsigned* type) {
  if (!Need(*at, 3)) return false;
  if (U16(*at) == 0xaaaa && U8(*at + 2) == 3) {
    if (!Need(*at, 8)) return false;
    // Under any other organisation code than these two, the number is private.
    const uint32_t organisation = U32(*at + 2) & 0xffffffU;
    if ((organisation == 0 || organisation == 0xf8) && U16(*at + 6) >= kFirstType) {
      *type = U16(*at + 6);
      *at += 8;
      return true;
    }
  }
  NotIp(*at);
  return false;
}

void HeaderWalk::Loopback() {
  if (!Need(0, 4)) return;
  // The family is in the writer's byte order, and each system has its own number for IPv6.
  const uint32_t family = U16(0) == 0 ? U32(0) : Load<uint32_t>(data_);
  if (family == 2) return Ipv4(4);
  if (family == 10 || family == 23 || family == 24 || family == 28 || family == 30) return Ipv6(4);
  NotIp(4);
}

void HeaderWalk::Cooked(size_t size, size_t type_at, size_t device_at, size_t length_at,
                        size_t address_at) {
  constexpr unsigned kNetlinkDevice = 824;
  // On a tunnel device the sender's link address is an IP address.
  const bool is_mac = Has(length_at, 1) && U8(length_at) == 6;
  Locate(is_mac ? kMaskMac : kMaskMac | kMaskIp, address_at, 8);
  if (!Need(0, size)) return;
  if (is_mac) std::memcpy(out_->link.src_mac.data(), data_ + address_at, 6);
  const unsigned type = U16(type_at);
  // Of Linux's own small numbers, only 4 announces an LLC header.
  if (U16(device_at) == kNetlinkDevice || (type < kFirstType && type != 4)) return NotIp(size);
  EtherType(type, size);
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
  NotIp(at);
}

void HeaderWalk::Pppoe(size_t at) {
  if (!Need(at, 6)) return;
  if (U8(at + 1) != 0) return NotIp(at);  // Discovery.
  Ppp(at + 6);
}

// A common type, and the start of what it announces.
bool HeaderWalk::LooksLikeEthernet(size_t at) const {
  size_t type_at = at + 12;
  for (int tags = 0; tags < 3 && Has(type_at, 2) && IsVlanType(U16(type_at)); ++tags) type_at += 4;
  if (!Has(type_at, 4)) return false;
  const unsigned type = U16(type_at);
  const unsigned start = U16(type_at + 2);
  return (type == kIpv4Type && start >= 0x4500 && start < 0x5000) ||
         (type == kIpv6Type && start >> 12U == 6) || (type == kArpType && start == 1);
}

void HeaderWalk::Mpls(size_t at) {
  for (bool bottom = false; !bottom; at += 4) {
    if (!Need(at, 4)) return;
    bottom = (U8(at + 2) & 1U) != 0;
  }
  if (!Need(at, 1)) return;
  // MPLS does not name its payload (RFC 4928), and a MAC address can start like an IP header.
  const unsigned nibble = U8(at) >> 4U;
  const bool ethernet = LooksLikeEthernet(at);
  if (nibble == 4 || nibble == 6) {
    if (!ethernet || at + (nibble == 4 ? U16(at + 2) : 40 + U16(at + 4)) == frame_end_) {
      return AnyIp(at);
    }
  }
  if (nibble == 1 && !ethernet) return NotIp(at);  // An associated channel.
  const bool control_word = nibble == 0 && (LooksLikeEthernet(at + 4) || !ethernet);
  if (!GoDeeper(at)) return;
  keeps_link_ = true;
  Ethernet(control_word ? at + 4 : at);
}

void HeaderWalk::Radiotap() {
  constexpr uint32_t kHasTimer = 1;
  constexpr uint32_t kHasFlags = 2;
  constexpr uint32_t kHasMoreWords = 0x80000000;
  if (!Need(0, 8)) return;
  const size_t size = Load<uint16_t>(data_ + 2);
  if (U8(0) != 0 || size < 8) return GiveUp(0);
  if (!Need(0, size)) return;
  const auto present = Load<uint32_t>(data_ + 4);
  size_t at = 8;
  for (; at + 4 <= size && (Load<uint32_t>(data_ + at - 4) & kHasMoreWords) != 0; at += 4) {
  }
  if ((present & kHasTimer) != 0) at = (at + 7) / 8 * 8 + 8;
  const unsigned flags = (present & kHasFlags) != 0 && at < size ? U8(at) : 0;
  if ((flags & 0x10U) != 0 && frame_end_ >= size + 4) {
    Locate(kMaskChecksums, frame_end_ - 4, 4);
  }
  Wifi(size, /*padded=*/(flags & 0x20U) != 0);
}

// IEEE 802.11, 9.2 and 9.3.2.
void HeaderWalk::Wifi(size_t at, bool padded) {
  if (!Need(at, 2)) return;
  const unsigned type = U8(at) >> 2U & 3U;
  const unsigned subtype = U8(at) >> 4U;
  const unsigned flags = U8(at + 1);
  const bool to_system = (flags & 1U) != 0;
  const bool from_system = (flags & 2U) != 0;
  constexpr unsigned kManagement = 0;
  constexpr unsigned kData = 2;
  const bool has_header = type == kManagement || type == kData;
  Locate(kMaskMac, at + 4, has_header ? 18 : 12);
  if (!has_header) return NotIp(at);
  const bool four_addresses = type == kData && to_system && from_system;
  if (four_addresses) Locate(kMaskMac, at + 24, 6);
  size_t size = four_addresses ? 30 : 24;
  if (!Need(at, size)) return;
  const size_t source = four_addresses ? 24 : (from_system ? 16 : 10);
  SetMacs(at + source, at + (to_system ? 16 : 4));
  if (type == kManagement) return NotIp(at + size);

  bool aggregate = false;
  if ((subtype & 8U) != 0) {  // QoS, and with the order bit an HT control field.
    aggregate = Has(at + size, 1) && (U8(at + size) & 0x80U) != 0;
    size += (flags & 0x80U) != 0 ? 6 : 2;
    if (!Need(at, size)) return;
  }
  const bool without_data = (subtype & 4U) != 0;
  const bool encrypted = (flags & 0x40U) != 0;
  if (without_data || encrypted) return NotIp(at + size);
  at += padded ? (size + 3) / 4 * 4 : size;
  if (aggregate) {
    Locate(kMaskMac, at, 12);
    if (!Need(at, 14)) return;
    SetMacs(at + 6, at);
    // Only the first subframe is decoded.
    Locate(~0U, at + 14 + U16(at + 12), end_);
    at += 14;
  }
  EtherType(0, at);
}

}  // namespace tfext::capture
