#include <tuple>

#include "kernels/core/capture/decode/excerpt.h"
#include "kernels/core/capture/decode/header_walk.h"
#include "kernels/core/capture/decode/packet_bits.h"
#include "kernels/core/capture/decode/packet_testing.h"
#include "kernels/core/testing/fuzzing.h"

namespace {

auto Comparable(const tfext::capture::Headers& h) {
  return std::tie(h.status, h.link.src_mac, h.link.dst_mac, h.link.vlan_id, h.link.inner_vlan_id,
                  h.link.ether_type, h.network_offset, h.network_end, h.ip_version, h.has_addresses,
                  h.src_ip, h.dst_ip, h.protocol, h.ttl, h.ip_length, h.fragment_offset,
                  h.fragment.header, h.transport_offset, h.src_port, h.dst_port, h.tcp_flags,
                  h.tcp_window, h.tcp_seq, h.tcp_ack, h.icmp_type, h.icmp_code, h.payload_offset,
                  h.payload_length, h.payload_is_cut);
}

}  // namespace

// A link type, then a packet.
std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::string ip = Ipv4Of(kTcp, TcpOf(2, 0, "text"));
  const std::string frame = EthernetOf(0x0800, ip);
  const std::string snap = Hex("aaaa03 000000 0800") + ip;
  const std::string raw = Big16(101);
  return {
      Big16(1) + frame,
      Big16(1) + EthernetOf(0x0800, Ipv4Of(kUdp, UdpOf(4789, Hex("0800000000000500") + frame))),
      Big16(1) + EthernetOf(0x8100, Hex("0005 8864 11000001 0030 0021") + ip),
      Big16(1) + EthernetOf(0x8847, Hex("00001140 00000000") + frame),
      Big16(1) + EthernetOf(0x0806, Hex("0001 0800 0604 0001") + std::string(20, 'x')),
      Big16(0) + Hex("02000000") + ip,
      Big16(113) + Hex("0000 0001 0006 0200000000010000 0004") + snap,
      Big16(276) + Hex("0800 0000 00000001 0001 00 06 0200000000010000") + ip,
      Big16(127) + Hex("00000900 02000000 30 8801 0000") + std::string(24, 'm') + snap,
      raw + Hex("48000030 00000000 40060000 c0000201 c0000202 07070400000000 4405050100") +
          TcpOf(2, 0, "").substr(0, 16),
      raw + Ipv4Of(kTcp, TcpOf(24, 1,
                               Hex("160301003b 01000037 0303") + std::string(32, 'r') +
                                   Hex("00 00021301 0100 000c 0000 0008 0006 00 0003 612e62"))),
      raw + Ipv4Of(1, Hex("0301 0000 00000000") + ip),
      raw + Ipv4Of(47, Hex("1000 88be 00000001 1000000000000000") + frame),
      raw + Ipv4Of(47, Hex("1000 22eb 00000001 200000000000000000000000") + frame),
      raw + Ipv4Of(kUdp, UdpOf(4789, Hex("0800000000000500") + frame), 0x2000),
      raw + Ipv4Of(kUdp, UdpOf(6081, Hex("0100080000000500 00000000") + ip)),
      raw + Ipv4Of(kUdp, UdpOf(2152, Hex("34ff0030 00000001 00000085 01000000") + ip)),
      Big16(239) + Hex("07000005 0800010008000100 30000900") + ip,
      Big16(192) + Hex("00000800 77000000 44000000 08000000 0801 0000") + std::string(20, 'm') +
          snap,
      Big16(258) + Hex("0c000000 01000000 6b000000 1841 03 00 80 0080c2 0007") + frame,
      Big16(117) + Hex("0402 0000") + ip,
      Big16(6) + Hex("1040 020000000002 820000000001 0200") + snap,
      Big16(242) + std::string(40, 'g') + Hex("8926 0000 0000000c 0800") + ip,
      Big16(1) + EthernetOf(0x88e5, Hex("2000 00000001 0200000000010001 88e7 00000100") + frame),
      Big16(1) + EthernetOf(0x22f3, Hex("0001 0001 0002") + frame),
      raw + Ipv4Of(kUdp, UdpOf(4790, Hex("0c00000400000500 0fc20201 000001ff") + ip)),
      raw + Ipv4Of(kUdp,
                   UdpOf(5247, Hex("0010430000000000 0108 0000") + std::string(20, 'm') + snap)),
      raw + Ipv4Of(kUdp, UdpOf(37008, Hex("01000001 00 0a01c4 01") + frame)),
      raw + Ipv4Of(kUdp, UdpOf(1701, Hex("0202 0001 0001 0000 ff03 0021") + ip)),
      raw + Ipv4Of(kUdp, UdpOf(6635, Hex("00001140") + ip)),
      raw + Ipv6Of(0, Hex("2c00c20400000100 0400000100000007") + ip),
      raw + Ipv6Of(58, Hex("8700000000000000") + std::string(16, 't') + Hex("0101020000000001")),
  };
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  if (size < 2) return 0;
  const std::vector<char> bytes(data + 2, data + size);
  // The bits above the link type stand for a snap length.
  const auto wire_length = static_cast<uint32_t>(bytes.size() + data[0] / 2);
  const Packet packet{{}, {bytes.data(), bytes.size()}, wire_length, data[0] % 2 * 256 + data[1]};
  const auto length = static_cast<int32_t>(bytes.size());
  for (const Tunnels tunnels : {Tunnels::kOuter, Tunnels::kInner, Tunnels::kInnermostIp}) {
    Headers found;
    Decode(packet, tunnels, &found);
    Headers walked;
    HeaderWalk(packet, tunnels, &walked, 0, nullptr).Run(packet.link_type);
    Require(Comparable(found) == Comparable(walked), "the shortcut gives what the walk gives");
    Require(found.payload_offset + found.payload_length <= found.network_end &&
                found.network_offset <= found.network_end && found.network_end <= length &&
                found.transport_offset <= found.network_end &&
                found.fragment.begin <= found.fragment.end && found.fragment.end <= length,
            "offsets lie within the packet");
    Require(found.status != PacketStatus::kOk || (found.has_addresses && found.payload_length >= 0),
            "a good packet has addresses and a payload");
  }
  for (const char* start : {"link", "network", "transport", "payload"}) {
    Excerpt plain;
    Excerpt masking;
    Require(plain.Configure(200, start, {}).ok() &&
                masking
                    .Configure(200, start,
                               {"mac", "ip", "ports", "checksums", "sequence", "tcp_timestamps",
                                "ip_id", "sni"})
                    .ok(),
            "the names are known");
    std::vector<uint8_t> whole(200);
    std::vector<uint8_t> masked(200);
    Require(
        plain.Cut(packet, whole.data()) == masking.Cut(packet, masked.data()) &&
            std::equal(whole.begin(), whole.end(), masked.begin(),
                       [](uint8_t before, uint8_t after) { return after == before || after == 0; }),
        "a mask only zeroes");
  }
  const Value given = Value::Dict{{"headers", Value::List{"ipv4", "ipv6", "tcp", "udp", "icmp"}},
                                  {"payload", int64_t{9}}};
  Options options(given);
  PacketBits bits(options);
  std::vector<int8_t> row(bits.width(), 2);
  bits.Write(packet, row.data());
  Require(*std::max_element(row.begin(), row.end()) <= 1, "every bit is written");
  return 0;
}
