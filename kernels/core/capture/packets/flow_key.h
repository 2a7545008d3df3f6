#ifndef KERNELS_CORE_CAPTURE_PACKETS_FLOW_KEY_H_
#define KERNELS_CORE_CAPTURE_PACKETS_FLOW_KEY_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/decode/decoder.h"

namespace tfext::capture {

// The same for both directions: side 0 is the lesser address and port. What is absent is 0. The
// layout is stored in checkpoints.
struct FlowKey {
  // Keeps apart the flows of files that must not mix. It lies where older checkpoints have zeros.
  void set_group(uint32_t group) {
    group_low = static_cast<uint16_t>(group);
    group_high = static_cast<uint16_t>(group >> 16U);
  }

  std::array<IpAddress, 2> ips{};
  std::array<uint16_t, 2> ports{};
  uint16_t outer_vlan_id = 0;
  uint16_t vlan_id = 0;
  uint16_t protocol = 0;
  uint16_t group_low = 0;
  uint16_t ip_version = 0;
  uint16_t group_high = 0;
};

struct Direction {
  FlowKey key;
  // The sender's.
  uint64_t side = 0;
};

// A flow needs addresses, so what has none belongs to its carrier.
inline Tunnels TunnelsOfFlows(Tunnels tunnels) {
  return tunnels == Tunnels::kOuter ? tunnels : Tunnels::kInnermostIp;
}

inline void FindDirection(const Headers& headers, Direction* direction) {
  const auto or_zero = [](int32_t value) { return static_cast<uint16_t>(std::max(value, 0)); };
  const auto rank = [&](const IpAddress& address, int32_t port) {
    const auto* const bytes = reinterpret_cast<const char*>(address.data());
    const unsigned __int128 high = Load<uint64_t>(bytes, /*big_endian=*/true);
    return std::pair(high << 64U | Load<uint64_t>(bytes + 8, /*big_endian=*/true), or_zero(port));
  };
  const auto source = rank(headers.src_ip, headers.src_port);
  const auto destination = rank(headers.dst_ip, headers.dst_port);
  // Either is as likely, so nothing branches on it.
  const unsigned side = source.first == destination.first
                            ? static_cast<unsigned>(source.second > destination.second)
                            : static_cast<unsigned>(source.first > destination.first);
  FlowKey& key = direction->key;
  const auto copy = [](const IpAddress& from, IpAddress& to) {
    // In the halves in which it was just written, since one wider load would stall.
    for (const size_t at : {0, 8}) std::memcpy(&to[at], &from[at], 8);
  };
  copy(headers.src_ip, key.ips[side]);
  copy(headers.dst_ip, key.ips[side ^ 1U]);
  key.ports[side] = source.second;
  key.ports[side ^ 1U] = destination.second;
  key.outer_vlan_id = or_zero(headers.link.vlan_id);
  key.vlan_id = or_zero(headers.link.inner_vlan_id);
  key.protocol = or_zero(headers.protocol);
  key.ip_version = or_zero(headers.ip_version);
  direction->side = side;
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_FLOW_KEY_H_
