// Ethernet, and the layers that an EtherType announces.

#include <iterator>
#include <utility>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

constexpr unsigned kArpType = 0x0806;
constexpr unsigned kReverseArpType = 0x8035;

bool IsVlanType(unsigned type) {
  return type == 0x8100 || type == 0x88a8 || type == 0x9100 || type == 0x9200;
}

// The size of a tag that ends with the next type, or 0 for anything else.
size_t TagSize(unsigned type) {
  constexpr std::pair<unsigned, size_t> kTags[] = {
      {0x8926, 6},  // VN-Tag
      {0x893f, 8},  // 802.1BR's E-tag
      {0x8909, 8},  // Cisco's metadata
      {0x892f, 6},  // HSR
      {0xf1c1, 6},  // 802.1CB's R-tag
  };
  if (IsVlanType(type)) return 4;
  for (const auto& [tag, size] : kTags) {
    if (type == tag) return size;
  }
  return 0;
}

}  // namespace

void HeaderWalk::Ethernet(size_t at) {
  Locate(kMaskMac, at, 12);
  if (!Need(at, 14)) return;
  SetMacs(at + 6, at);
  EtherType(U16(at + 12), at + 14);
}

// A frame within a link layer, whose own header stays the one to report.
void HeaderWalk::InnerEthernet(size_t at) {
  if (!GoDeeper(at)) return;
  keeps_link_ = true;
  Ethernet(at);
}

void HeaderWalk::EtherType(unsigned type, size_t at) {
  struct Row {
    unsigned type;
    Layer layer;
    // Bytes in front of the layer that say nothing that we report.
    size_t prefix = 0;
  };
  using W = HeaderWalk;
  static constexpr Row kTypes[] = {
      {kMplsType, &W::Mpls},
      {0x8848, &W::Mpls},
      {0x8864, &W::Pppoe},
      {0x88e5, &W::Macsec},
      {0x88e7, &W::InnerEthernet, 4},  // 802.1ah
      {0x22f3, &W::Trill},
      {kEthernetType, &W::InnerEthernet},
      {kNshType, &W::Nsh},
  };
  LinkHeader unreported;
  LinkHeader& link = keeps_link_ ? unreported : out_->link;
  while (type != kIpv4Type && type != kIpv6Type) {
    if (type < kFirstType) {
      if (!Snap(&at, &type)) return;
      continue;
    }
    const size_t size = TagSize(type);
    if (size == 0) break;
    if (!Need(at, size)) return;
    if (IsVlanType(type)) {
      link.inner_vlan_id = Int(U16(at) & 0xfffU);
      if (link.vlan_id == kAbsent) link.vlan_id = link.inner_vlan_id;
    }
    at += size;
    type = U16(at - 2);
  }
  link.ether_type = Int(type);
  if (type == kIpv4Type) return Ipv4(at);
  if (type == kIpv6Type) return Ipv6(at);
  for (const Row& row : kTypes) {
    if (row.type != type) continue;
    if (Need(at, row.prefix)) (this->*row.layer)(at + row.prefix);
    return;
  }
  if (type == kArpType || type == kReverseArpType) LocateInArp(at);
  NotIp(at, Obstacle::kEtherType, type);
}

void HeaderWalk::Llc(size_t at) { EtherType(0, at); }

// RFC 2684, 5.2: with and without the frame check sequence.
bool HeaderWalk::IsBridgedEthernet(uint32_t organisation, unsigned type) {
  return organisation == 0x0080c2 && (type == 1 || type == 7);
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
    if (IsBridgedEthernet(organisation, U16(*at + 6))) {
      InnerEthernet(*at + 10);
      return false;
    }
  }
  // Spanning tree, IS-IS, and Cisco's protocols between switches.
  const bool is_control = U16(*at) == 0x4242 || U16(*at) == 0xfefe ||
                          (U16(*at) == 0xaaaa && Has(*at, 6) && U32(*at + 2) == 0x0300000c);
  NotIp(*at, is_control ? Obstacle::kLinkControl : Obstacle::kLlc);
  return false;
}

void HeaderWalk::Pppoe(size_t at) {
  if (!Need(at, 6)) return;
  if (U8(at + 1) != 0) return NotIp(at, Obstacle::kLinkControl);  // Discovery.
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
  if (nibble == 1 && !ethernet) return NotIp(at, Obstacle::kLinkControl);  // An associated channel.
  const bool control_word = nibble == 0 && (LooksLikeEthernet(at + 4) || !ethernet);
  InnerEthernet(control_word ? at + 4 : at);
}

// IEEE 802.1AE, 9.3.
void HeaderWalk::Macsec(size_t at) {
  if (!Need(at, 6)) return;
  const bool names_channel = (U8(at) & 0x20U) != 0;
  const bool encrypted = (U8(at) & 0x0cU) != 0;
  if (names_channel) Locate(kMaskMac, at + 6, 6);
  const size_t size = names_channel ? 14 : 6;
  if (!Need(at, size + 2)) return;
  if (encrypted) return NotIp(at, Obstacle::kEncryptedMacsec);
  if (GoDeeper(at)) EtherType(U16(at + size), at + size + 2);
}

// RFC 6325, 3.
void HeaderWalk::Trill(size_t at) {
  if (Need(at, 6)) InnerEthernet(at + 6 + size_t{U16(at) >> 6U & 0x1fU} * 4);
}

// NSH and VXLAN-GPE share these numbers. Returns 0 for an unknown one.
unsigned HeaderWalk::TypeOfNextProtocol(unsigned number) {
  constexpr unsigned kTypes[] = {0, kIpv4Type, kIpv6Type, kEthernetType, kNshType, kMplsType};
  return number < std::size(kTypes) ? kTypes[number] : 0;
}

// RFC 8300, 2.2.
void HeaderWalk::Nsh(size_t at) {
  if (!Need(at, 8)) return;
  const size_t size = size_t{U8(at + 1) & 0x3fU} * 4;
  if (U8(at) >> 6U != 0 || size < 8) return GiveUp(at);
  if (!Need(at, size)) return;
  const unsigned type = TypeOfNextProtocol(U8(at + 3));
  if (type == 0) return NotIp(at, Obstacle::kNshProtocol, U8(at + 3));
  keeps_link_ = true;
  if (GoDeeper(at)) EtherType(type, at + size);
}

}  // namespace tfext::capture
