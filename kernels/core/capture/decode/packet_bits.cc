#include "kernels/core/capture/decode/packet_bits.h"

#include <algorithm>
#include <cstring>

#include "kernels/core/capture/decode/excerpt.h"

namespace tfext::capture {
namespace {

enum Part { kIpv4Part, kIpv6Part, kTcpPart, kUdpPart, kIcmpPart, kPayloadPart, kParts };
constexpr size_t kHeaderRooms[] = {60, 40, 60, 8, 8};

// Where each part lies in the packet. A header's range may reach past its room.
std::array<ByteRange, kParts> PartsOf(const Packet& packet, const Headers& headers) {
  std::array<ByteRange, kParts> parts{};
  if (!headers.is_ip()) return parts;
  const size_t begin = headers.network_offset;
  const size_t end = headers.network_end;
  if (headers.ip_version == 4) {
    const size_t size = size_t{static_cast<uint8_t>(packet.data[begin]) & 0xfU} * 4;
    parts[kIpv4Part] = {begin, std::min(end, begin + std::max<size_t>(size, 20))};
  } else {
    parts[kIpv6Part] = {begin, end};
  }
  const size_t payload = headers.payload_offset == kAbsent ? end : headers.payload_offset;
  parts[kPayloadPart] = {payload, end};
  if (headers.transport_offset == kAbsent) return parts;
  const ByteRange transport{static_cast<size_t>(headers.transport_offset), payload};
  if (headers.protocol == kTcp) parts[kTcpPart] = transport;
  if (headers.protocol == kUdp) parts[kUdpPart] = transport;
  if (headers.protocol == 1 || headers.protocol == 58) parts[kIcmpPart] = transport;
  return parts;
}

// Writes eight cells, the high bit first.
void Spread(char byte, int8_t* cells) {
  const uint64_t copies = static_cast<uint8_t>(byte) * 0x8040201008040201U;
  const uint64_t bits = copies >> 7U & 0x0101010101010101U;
  std::memcpy(cells, &bits, sizeof bits);
}

}  // namespace

PacketBits::PacketBits(Options& options) : mask_(ReadMask(options)) {
  for (const std::string& name : options.Texts("headers")) {
    const size_t part =
        options.CheckChoice("a header", name, {"ipv4", "ipv6", "tcp", "udp", "icmp"});
    rooms_[part] = kHeaderRooms[part];
  }
  rooms_[kPayloadPart] = options.Integer("payload", {0, int64_t{1} << 20U});
  for (const size_t room : rooms_) width_ += 8 * room;
  if (width_ == 0) options.Fail("packet_bits needs at least one header, or some payload");
}

void PacketBits::Write(const Packet& packet, int8_t* cells) const {
  Headers headers;
  std::vector<ByteRange> masked;
  DecodeAndLocate(packet, mask_, &headers, &masked);
  const std::array<ByteRange, kParts> parts = PartsOf(packet, headers);
  std::fill_n(cells, width_, -1);
  for (size_t part = 0; part < kParts; cells += 8 * rooms_[part++]) {
    const size_t begin = parts[part].begin;
    const size_t end = std::clamp(parts[part].end, begin, begin + rooms_[part]);
    for (size_t at = begin; at < end; ++at) Spread(packet.data[at], cells + 8 * (at - begin));
    for (const ByteRange& range : masked) {
      std::fill(cells + 8 * (std::clamp(range.begin, begin, end) - begin),
                cells + 8 * (std::clamp(range.end, begin, end) - begin), 0);
    }
  }
}

}  // namespace tfext::capture
