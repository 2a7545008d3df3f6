#ifndef KERNELS_CORE_CAPTURE_MEDIA_ROUTE_H_
#define KERNELS_CORE_CAPTURE_MEDIA_ROUTE_H_

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "kernels/core/capture/decode/headers.h"

namespace tfext::capture {

struct Endpoint {
  bool operator==(const Endpoint& other) const { return ip == other.ip && port == other.port; }

  IpAddress ip;
  uint64_t port;
};

// From the sender to the receiver.
using Route = std::array<Endpoint, 2>;

inline Route Reversed(const Route& route) { return {route[1], route[0]}; }

// The same for both directions.
inline Route EitherWay(const Route& route) {
  return std::memcmp(route.data(), &route[1], sizeof(Endpoint)) <= 0 ? route : Reversed(route);
}

struct StreamKey {
  Route route;
  uint64_t ssrc;
};

// "192.0.2.1:5004 to 192.0.2.2:5006"
std::string NameOf(const Route& route);
// "RTP stream 0x1234abcd from 192.0.2.1:5004 to 192.0.2.2:5006"
std::string NameOf(const StreamKey& key);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_ROUTE_H_
