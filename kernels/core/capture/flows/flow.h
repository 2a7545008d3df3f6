// The state of one flow. These layouts are stored in checkpoints.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/capture/flows/cic_counts.h"
#include "kernels/core/capture/flows/flow_details.h"
#include "kernels/core/capture/packets/flow_key.h"

namespace tfext::capture {

// The numbers are public: tfe.FlowEnd.
enum class FlowEnd : uint8_t {
  kEndOfInput = 0,
  kIdle = 1,
  kActive = 2,
  kEvicted = 3,
  kClosed = 4,
  kEarly = 5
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

  template <typename Self, typename Archive>
  static void AllMembers(Self& self, Archive& archive) {
    archive(self, self.icmp_type, self.icmp_code, self.file, self.label, self.cic, self.names,
            self.excerpts);
  }

  // The side of the source for 0, and of the destination for 1. It also converts back.
  unsigned SideOf(unsigned end_of_flow) const { return (source ^ end_of_flow) & 1U; }

  // Every packet needs all that is in front of `sides`, and one of those.
  uint8_t source = 0;
  uint8_t has_syn = 0;
  FlowEnd end = FlowEnd::kEndOfInput;
  std::vector<FirstPacket> first_packets;
  Arrivals arrivals;
  std::array<FlowSide, 2> sides;
  std::string first_bytes;

  // Only the detailed tracker sets and saves the rest. The numbers are the first packet's.
  int16_t icmp_type = -1;
  int16_t icmp_code = -1;
  int32_t file = 0;
  int32_t label = -1;
  OnDemand<CicCounts> cic;
  OnDemand<FlowNames> names;
  OnDemand<FlowExcerpts> excerpts;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_H_
