// The state of one flow. These layouts are stored in checkpoints.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/capture/decode/headers.h"

namespace tfext::capture {

// The numbers are public: tfe.FlowEnd.
enum class FlowEnd : uint8_t { kEndOfInput = 0, kIdle = 1, kActive = 2, kEvicted = 3 };

// The same for both directions: side 0 is the lesser address and port. What is absent is 0.
struct FlowKey {
  std::array<IpAddress, 2> ips{};
  std::array<uint16_t, 2> ports{};
  uint16_t outer_vlan_id = 0;
  uint16_t vlan_id = 0;
  uint32_t protocol = 0;
  uint32_t ip_version = 0;
};

// Exact sums, so that neither order nor magnitude costs precision.
struct Series {
  void Add(uint64_t value) {
    squares += static_cast<unsigned __int128>(value) * value;
    sum += value;
    min = std::min(min, value);
    max = std::max(max, value);
    ++count;
  }

  Series With(const Series& other) const {
    return {squares + other.squares, sum + other.sum, std::min(min, other.min),
            std::max(max, other.max), count + other.count};
  }

  unsigned __int128 squares = 0;
  uint64_t sum = 0;
  uint64_t min = UINT64_MAX;
  uint64_t max = 0;
  uint64_t count = 0;
};

// When packets came, in nanoseconds.
struct Arrivals {
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;
  Series gaps;
};

struct FlowSide {
  Series sizes;
  Arrivals arrivals;
  // By bit: FIN, SYN, RST, PSH, ACK, URG, ECE, CWR.
  std::array<uint64_t, 8> flags{};
};

struct FirstPacket {
  uint64_t gap;
  uint32_t size;
  uint32_t side;
};

struct Flow {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.sides, self.arrivals, self.first_packets, self.first_bytes, self.source,
            self.has_syn, self.end);
  }

  // Every packet needs all that is in front of `sides`, and one of those.
  uint8_t source = 0;
  uint8_t has_syn = 0;
  FlowEnd end = FlowEnd::kEndOfInput;
  std::vector<FirstPacket> first_packets;
  Arrivals arrivals;
  std::array<FlowSide, 2> sides;
  std::string first_bytes;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_H_
