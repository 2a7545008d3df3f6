// The decoder's inside. The layers are in walk_links.cc, walk_wifi.cc, walk_ethernet.cc,
// walk_ip.cc, walk_transport.cc and walk_tunnels.cc; walk_options.cc finds what only a mask cares
// about.

#ifndef KERNELS_CORE_CAPTURE_DECODE_HEADER_WALK_H_
#define KERNELS_CORE_CAPTURE_DECODE_HEADER_WALK_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/decode/decoder.h"

namespace tfext::capture {

inline void MapIpv4(const char* bytes, IpAddress* address) {
  // Written as the two words in which it is later compared and copied.
  char* const out = reinterpret_cast<char*>(address->data());
  Store(uint64_t{0}, out);
  Store(uint64_t{Load<uint32_t>(bytes)} << 32U | 0xffff0000U, out + 8);
}

// One pass through a packet. Each layer's method takes the offset of its header and calls the next.
class HeaderWalk {
 public:
  static constexpr unsigned kIpv4Type = 0x0800;
  static constexpr unsigned kIpv6Type = 0x86dd;

  HeaderWalk(const Packet& packet, Tunnels tunnels, Headers* headers, unsigned mask,
             std::vector<ByteRange>* ranges)
      : data_(packet.data.data()),
        end_(std::min<size_t>(packet.data.size(), kMaxPacketBytes)),
        frame_end_(std::max<size_t>(end_, std::min<uint32_t>(packet.wire_length, INT32_MAX))),
        tunnels_(tunnels),
        mask_(mask),
        ranges_(ranges),
        out_(headers) {}

  void Run(int32_t link_type);

  // Whether UDP between these ports may carry another packet.
  static bool MayBeTunnel(unsigned source_port, unsigned destination_port) {
    return TunnelBetween(source_port, destination_port) != nullptr;
  }

 private:
  using Layer = void (HeaderWalk::*)(size_t at);

  static constexpr size_t kUnknown = SIZE_MAX;
  static constexpr unsigned kEthernetType = 0x6558;
  static constexpr unsigned kMplsType = 0x8847;
  static constexpr unsigned kNshType = 0x894f;
  // A smaller number in place of a type is an 802.3 length.
  static constexpr unsigned kFirstType = 0x0600;

  unsigned U8(size_t at) const { return static_cast<uint8_t>(data_[at]); }
  unsigned U16(size_t at) const { return Load<uint16_t>(data_ + at, /*big_endian=*/true); }
  uint32_t U32(size_t at) const { return Load<uint32_t>(data_ + at, /*big_endian=*/true); }
  static int32_t Int(size_t value) { return static_cast<int32_t>(value); }

  bool Has(size_t at, size_t size) const { return at + size <= end_; }

  // Has(), and sets the status if not.
  bool Need(size_t at, size_t size) {
    if (Has(at, size)) return true;
    out_->status = at + size > declared_end_ ? PacketStatus::kMalformed : PacketStatus::kTruncated;
    return false;
  }

  // Ends the walk: nothing from `at` on is understood.
  void GiveUp(size_t at, PacketStatus status = PacketStatus::kMalformed) {
    out_->status = status;
    if (at < end_) Locate(~0U, at, end_ - at);
  }

  // Comes before Need(), because half an address has to go too.
  void Locate(unsigned kind, size_t at, size_t size) {
    if ((mask_ & kind) != 0 && at < end_) ranges_->push_back({at, std::min(at + size, end_)});
  }

  // Links.
  void Link(int32_t link_type, size_t at);
  void NotIp(size_t at, Obstacle obstacle, unsigned number = 0);
  void SetMacs(size_t source, size_t destination);
  void Family(uint32_t family, size_t at);
  uint32_t SmallWord(size_t at) const;
  void Loopback(size_t at);
  void Enc(size_t at);
  void Ipnet(size_t at);
  void Pflog(size_t at);
  void Nflog(size_t at);
  void Cooked(size_t at);
  void Cooked2(size_t at);
  void CookedFields(size_t end, size_t type_at, size_t device_at, size_t length_at);
  void Ppi(size_t at);
  void Pktap(size_t at);
  void Ipoib(size_t at);
  void Fddi(size_t at);
  void TokenRing(size_t at);
  void Serial(size_t at);
  void CiscoHdlc(size_t at);
  void FrameRelay(size_t at);
  void Ppp(size_t at);

  // 802.11.
  void Radiotap(size_t at);
  void Prism(size_t at);
  void Wifi(size_t at);
  void WifiFrame(size_t at, bool padded, bool swapped);

  // Ethernet, and what an EtherType announces.
  static unsigned TypeOfNextProtocol(unsigned number);
  void Ethernet(size_t at);
  void InnerEthernet(size_t at);
  void EtherType(unsigned type, size_t at);
  void Llc(size_t at);
  bool Snap(size_t* at, unsigned* type);
  static bool IsBridgedEthernet(uint32_t organisation, unsigned type);
  void Pppoe(size_t at);
  bool LooksLikeEthernet(size_t at) const;
  void Mpls(size_t at);
  void Macsec(size_t at);
  void Trill(size_t at);
  void Nsh(size_t at);

  // IP.
  void AnyIp(size_t at);
  bool BeginIp(size_t at, unsigned version);
  void Ipv4(size_t at);
  void Ipv4Options(size_t at, size_t end);
  void Ipv6(size_t at);
  void EndIpAt(size_t at, size_t length, bool declared);
  bool NoteFragment(size_t at, uint32_t id, unsigned protocol, unsigned offset, bool more);
  void Extensions(unsigned protocol, size_t at);
  size_t JumboLength(size_t at) const;

  // Transport.
  void Transport(unsigned protocol, size_t at);
  void Ports(size_t at);
  void Tcp(size_t at);
  void Udp(size_t at, bool lite);
  void Icmp(size_t at, bool version6);
  void Payload(size_t at);

  // Tunnels.
  bool looks_inside() const { return tunnels_ != Tunnels::kOuter || mask_ != 0; }
  bool GoDeeper(size_t at);
  bool Enter(size_t at);
  void Quotation(size_t at);
  void Gre(size_t at);
  void Carried(unsigned type, size_t at);
  static Layer TunnelBetween(unsigned source_port, unsigned destination_port);
  void UdpTunnel(unsigned source_port, unsigned destination_port, size_t at);
  void Vxlan(size_t at);
  void VxlanGpe(size_t at);
  void Geneve(size_t at);
  void Gtp(size_t at);
  void Capwap(size_t at);
  void Tzsp(size_t at);
  void L2tp(size_t at);
  void MplsInUdp(size_t at);

  // Only for masks.
  void LocateInArp(size_t at);
  void LocateInIpv6Options(size_t at, size_t end);
  void LocateInTcpOptions(size_t at, size_t end);
  void LocateInIcmp(size_t at);
  void LocateInIcmpv6(size_t at);
  void LocateServerName(size_t at);

  const char* const data_;
  // Where the current layer ends: in the captured bytes, on the wire, and by a length field.
  size_t end_;
  size_t frame_end_;
  size_t declared_end_ = kUnknown;

  const Tunnels tunnels_;
  const unsigned mask_;
  std::vector<ByteRange>* const ranges_;

  Headers* out_;
  int depth_ = 0;
  // Within a pseudowire the outer link header stays the one to report.
  bool keeps_link_ = false;
  // The last carrier under kInnermostIp. With a mask, it takes what is found deeper down.
  std::optional<Headers> other_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_HEADER_WALK_H_
