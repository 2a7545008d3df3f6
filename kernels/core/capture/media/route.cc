#include "kernels/core/capture/media/route.h"

#include <arpa/inet.h>

#include <cstdio>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/status.h"

namespace tfext::capture {
namespace {

std::string NameOf(const Endpoint& endpoint) {
  char text[INET6_ADDRSTRLEN] = "";
  inet_ntop(AF_INET6, endpoint.ip.data(), text, sizeof text);
  const std::string address = text;
  const std::string mapped = "::ffff:";
  return Cat(StartsWith(address, mapped) ? address.substr(mapped.size()) : "[" + address + "]", ":",
             endpoint.port);
}

}  // namespace

std::string NameOf(const Route& route) { return Cat(NameOf(route[0]), " to ", NameOf(route[1])); }

std::string NameOf(const StreamKey& key) {
  char ssrc[16];
  std::snprintf(ssrc, sizeof ssrc, "0x%08x", static_cast<unsigned>(key.ssrc));
  return Cat("RTP stream ", &ssrc[0], " from ", NameOf(key.route));
}

}  // namespace tfext::capture
