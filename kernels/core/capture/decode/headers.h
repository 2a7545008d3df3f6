// What the decoder finds in a packet.

#ifndef KERNELS_CORE_CAPTURE_DECODE_HEADERS_H_
#define KERNELS_CORE_CAPTURE_DECODE_HEADERS_H_

#include <array>
#include <cstdint>

namespace tfext::capture {

// The numbers are public: tfe.PacketStatus.
enum class PacketStatus : int32_t {
  kOk = 0,
  kNotIp = 1,
  kTruncated = 2,
  kMalformed = 3,
  kUnsupportedLink = 4,
};

// What stood between the decoder and an IP header. The first few kinds come with a number.
enum class Obstacle : uint8_t {
  kNone,
  kLinkType,
  kEtherType,
  kPppProtocol,
  kAddressFamily,
  kFrameRelayProtocol,
  kNshProtocol,
  kLinuxProtocol,
  kLlc,
  kLinkControl,
  kWifiControl,
  kEncryptedWifi,
  kEncryptedMacsec,
};

using MacAddress = std::array<uint8_t, 6>;
// IPv4 is mapped to ::ffff:a.b.c.d.
using IpAddress = std::array<uint8_t, 16>;

constexpr int32_t kAbsent = -1;

constexpr int32_t kTcp = 6;
constexpr int32_t kUdp = 17;

struct LinkHeader {
  MacAddress src_mac{};
  MacAddress dst_mac{};
  // Of the first tag, and of the last.
  int32_t vlan_id = kAbsent;
  int32_t inner_vlan_id = kAbsent;
  int32_t ether_type = kAbsent;
};

// The outermost IP layer that is a piece of a larger datagram.
struct Fragment {
  explicit operator bool() const { return header != kAbsent; }

  // Where its IP header starts, and where its piece starts and ends.
  int32_t header = kAbsent;
  int32_t begin = 0;
  int32_t end = 0;
  // The piece's place in the datagram.
  int32_t offset = 0;
  uint32_t id = 0;
  uint8_t protocol = 0;
  bool is_last = false;
  bool is_cut = false;
};

// Offsets count from the start of the captured bytes, and never pass their end.
struct Headers {
  bool is_ip() const { return ip_version != kAbsent; }

  PacketStatus status = PacketStatus::kOk;
  LinkHeader link;

  int32_t network_offset = kAbsent;
  // Behind the last captured byte that is not link padding.
  int32_t network_end = 0;
  int32_t ip_version = kAbsent;
  bool has_addresses = false;
  Obstacle obstacle = Obstacle::kNone;
  IpAddress src_ip{};
  IpAddress dst_ip{};
  int32_t protocol = kAbsent;
  int32_t ttl = kAbsent;
  int32_t ip_length = kAbsent;
  int32_t fragment_offset = kAbsent;
  Fragment fragment;

  int32_t transport_offset = kAbsent;
  int32_t src_port = kAbsent;
  int32_t dst_port = kAbsent;
  int32_t tcp_flags = kAbsent;
  int32_t tcp_window = kAbsent;
  int64_t tcp_seq = kAbsent;
  int64_t tcp_ack = kAbsent;
  int32_t icmp_type = kAbsent;
  int32_t icmp_code = kAbsent;
  int32_t payload_offset = kAbsent;
  int32_t payload_length = kAbsent;
  // Whether the snap length took some of the payload.
  bool payload_is_cut = false;
  int32_t obstacle_number = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_HEADERS_H_
