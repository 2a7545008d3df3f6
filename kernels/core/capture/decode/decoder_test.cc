#include "kernels/core/capture/decode/decoder.h"

#include <gtest/gtest.h>

#include "kernels/core/capture/decode/excerpt.h"
#include "kernels/core/capture/decode/packet_testing.h"

namespace tfext::capture {
namespace {

constexpr int32_t kEthernet = 1;
constexpr int32_t kRawIp = 101;

Headers Decoded(const std::string& bytes, int32_t link, Tunnels tunnels = Tunnels::kOuter) {
  Headers headers;
  Decode({{}, bytes, static_cast<uint32_t>(bytes.size()), link}, tunnels, &headers);
  return headers;
}

std::string InVxlan(const std::string& ip) {
  return Ipv4Of(kUdp, UdpOf(4789, Hex("08000000 00000500") + EthernetOf(0x0800, ip)));
}

TEST(Decoder, ReadsEachLayerOfATaggedSegment) {
  const std::string ip = Ipv4Of(kTcp, TcpOf(0x12, 7, "text"));
  const Headers found = Decoded(EthernetOf(0x8100, Hex("a005 0800") + ip), kEthernet);
  EXPECT_EQ(found.status, PacketStatus::kOk);
  EXPECT_EQ(found.link.vlan_id, 5);
  EXPECT_EQ(found.link.src_mac, (MacAddress{2, 0, 0, 0, 0, 1}));
  EXPECT_EQ(found.dst_ip, (IpAddress{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 192, 0, 2, 2}));
  EXPECT_EQ(found.ttl, 64);
  EXPECT_EQ(found.dst_port, 5060);
  EXPECT_EQ(found.tcp_flags, 0x12);
  EXPECT_EQ(found.tcp_seq, 7);
  EXPECT_EQ(found.payload_offset, 58);
  EXPECT_EQ(found.payload_length, 4);
}

TEST(Decoder, LinkPaddingIsNotPayload) {
  const std::string frame = EthernetOf(0x0800, Ipv4Of(kUdp, UdpOf(53, "ab")));
  EXPECT_EQ(Decoded(frame + std::string(16, '\0'), kEthernet).payload_length, 2);
}

TEST(Decoder, APacketCutInAHeaderIsTruncated) {
  const std::string frame = EthernetOf(0x86dd, Ipv6Of(kTcp, TcpOf(2, 0, "")));
  for (size_t size = 0; size < frame.size(); ++size) {
    Headers found;
    Decode({{}, frame.substr(0, size), static_cast<uint32_t>(frame.size()), kEthernet},
           Tunnels::kOuter, &found);
    EXPECT_EQ(found.status, PacketStatus::kTruncated) << size;
  }
}

TEST(Decoder, SaysWhyAPacketHasNoPorts) {
  std::string short_header = Ipv4Of(kUdp, UdpOf(53, ""));
  short_header[0] = 0x44;
  EXPECT_EQ(Decoded(short_header, kRawIp).status, PacketStatus::kMalformed);
  EXPECT_EQ(Decoded("anything", 147).status, PacketStatus::kUnsupportedLink);
  const std::string arp = Hex("0001 0800 0604 0001") + std::string(20, 'x');
  EXPECT_EQ(Decoded(EthernetOf(0x0806, arp), kEthernet).status, PacketStatus::kNotIp);
}

TEST(Decoder, ALaterFragmentHasAnOffsetAndNoPorts) {
  const Headers found = Decoded(Ipv4Of(kUdp, UdpOf(53, "data"), 3), kRawIp);
  EXPECT_EQ(found.fragment_offset, 24);
  EXPECT_EQ(found.dst_port, kAbsent);
}

TEST(Decoder, EntersATunnelOnlyWhenAsked) {
  const std::string packet = InVxlan(Ipv4Of(kTcp, TcpOf(2, 0, "")));
  EXPECT_EQ(Decoded(packet, kRawIp).dst_port, 4789);
  EXPECT_EQ(Decoded(packet, kRawIp, Tunnels::kInner).dst_port, 5060);
}

TEST(Excerpt, MasksTheAddressesInsideATunnelToo) {
  const std::string packet = InVxlan(Ipv4Of(kUdp, UdpOf(53, "kept")));
  Excerpt excerpt;
  ASSERT_TRUE(excerpt.Configure(100, "network", {"ip"}).ok());
  std::string bytes(100, '?');
  EXPECT_EQ(excerpt.Cut({{}, packet, 0, kRawIp}, reinterpret_cast<uint8_t*>(bytes.data())),
            packet.size());
  std::string expected = packet + std::string(100 - packet.size(), '\0');
  for (const size_t addresses : {12, 62}) expected.replace(addresses, 8, 8, '\0');
  EXPECT_EQ(bytes, expected);
}

}  // namespace

}  // namespace tfext::capture
