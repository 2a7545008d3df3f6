// The one packet decoder. It takes any bytes, and reads nothing outside them.

#ifndef KERNELS_CORE_CAPTURE_DECODE_DECODER_H_
#define KERNELS_CORE_CAPTURE_DECODE_DECODER_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/capture/container/packet.h"
#include "kernels/core/capture/decode/headers.h"

namespace tfext::capture {

// Tunnels, pseudowires and ICMP quotations within each other.
constexpr int kMaxTunnelDepth = 8;

enum class Tunnels {
  kOuter,
  kInner,
  // Like kInner, but what has no IP addresses, such as ARP, counts as the payload of its carrier.
  kInnermostIp,
};

// Reads the option `tunnels`.
inline Tunnels ReadTunnels(Options& options) {
  return static_cast<Tunnels>(options.Choice("tunnels", {"outer", "inner"}));
}

void Decode(const Packet& packet, Tunnels tunnels, Headers* headers);

// What can be masked, as bits.
enum Mask : unsigned {
  kMaskMac = 1U << 0U,
  kMaskIp = 1U << 1U,
  kMaskPorts = 1U << 2U,
  kMaskChecksums = 1U << 3U,
  kMaskSequence = 1U << 4U,
  kMaskTcpTimestamps = 1U << 5U,
  kMaskIpId = 1U << 6U,
  kMaskSni = 1U << 7U,
};

struct ByteRange {
  size_t begin;
  size_t end;
};

// Decodes the outer packet, and lists where fields of the kinds in `mask` lie, at every depth. What
// follows a header that cannot be understood is listed too, since it could hold anything.
void DecodeAndLocate(const Packet& packet, unsigned mask, Headers* headers,
                     std::vector<ByteRange>* ranges);

// The source and destination in the whole IPv4 or IPv6 header at `header`.
void ReadAddresses(const char* header, IpAddress* source, IpAddress* destination);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_DECODER_H_
