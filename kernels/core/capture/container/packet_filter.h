#ifndef KERNELS_CORE_CAPTURE_CONTAINER_PACKET_FILTER_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_PACKET_FILTER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "kernels/core/base/status.h"
#include "kernels/core/capture/container/packet.h"

namespace tfext::capture {

// A tcpdump expression, compiled and run by libpcap. The library is loaded on first use: the one
// that TFE_LIBPCAP names, or else the system's.
class PacketFilter {
 public:
  explicit PacketFilter(std::string expression);
  ~PacketFilter();

  // kFailedPrecondition without libpcap; kInvalidArgument if the expression suits no common link.
  Status Check();

  // Fails for a link type that the expression does not suit, as "ether host" does not suit raw IP.
  Status Matches(const Packet& packet, bool* matches);

 private:
  class Program;

  const Program& ProgramFor(int32_t link_type, bool big_endian);

  std::string expression_;
  std::map<std::pair<int32_t, bool>, std::unique_ptr<Program>> programs_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_PACKET_FILTER_H_
