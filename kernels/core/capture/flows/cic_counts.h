// What CICFlowMeter measures of a flow. Times are whole microseconds, and packets count in the
// order in which they are stored, so a gap can be negative. The layouts are stored in checkpoints.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_CIC_COUNTS_H_
#define KERNELS_CORE_CAPTURE_FLOWS_CIC_COUNTS_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/core/capture/flows/sighting.h"

namespace tfext::capture {

inline int64_t Microseconds(int64_t ns) { return ns / 1000; }

// Exact sums of values of either sign. The statistics of no values are 0.
struct Sample {
  void Add(int64_t value) {
    squares += static_cast<unsigned __int128>(static_cast<__int128>(value) * value);
    sum += static_cast<uint64_t>(value);
    least = std::min(least, value);
    greatest = std::max(greatest, value);
    ++count;
  }

  Sample With(const Sample& other) const {
    return {squares + other.squares, sum + other.sum, std::min(least, other.least),
            std::max(greatest, other.greatest), count + other.count};
  }

  int64_t total() const { return static_cast<int64_t>(sum); }
  int64_t min() const { return count == 0 ? 0 : least; }
  int64_t max() const { return count == 0 ? 0 : greatest; }
  double Mean() const;
  // The sample's.
  double Variance() const;

  unsigned __int128 squares = 0;
  uint64_t sum = 0;
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  uint64_t count = 0;
};

// A bulk is a run of at least four packets with payload in one direction.
struct Bulks {
  void Add(int64_t time, uint64_t size, const Bulks& other_side);

  // The run that is going on.
  int64_t run_start = 0;
  int64_t run_last = INT64_MIN;
  uint64_t run_packets = 0;
  uint64_t run_bytes = 0;

  uint64_t count = 0;
  uint64_t packets = 0;
  uint64_t bytes = 0;
  uint64_t duration = 0;
};

struct CicSide {
  Sample sizes;
  Sample gaps;
  Bulks bulks;
  // By bit, as in FlowSide.
  std::array<uint64_t, 8> flags{};
  int64_t last = 0;
  uint64_t header_bytes = 0;
  uint64_t with_payload = 0;
  uint64_t retransmissions = 0;
  uint32_t least_header = 0;
  uint32_t first_window = 0;
  // Behind the highest sequence number sent.
  uint32_t next_seq = 0;
  uint32_t has_seq = 0;
};

struct CicCounts {
  // `side` is 0 for forward.
  void Add(const DetailedSighting& packet, unsigned side, bool is_tcp);

  int64_t duration() const { return Between(first, last); }
  // Those of `active`, and the one that the flow ends with.
  Sample ActiveStretches() const;

  // Wraps, since restored times may be anything.
  static int64_t Between(int64_t earlier, int64_t time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time) - static_cast<uint64_t>(earlier));
  }

  int64_t first = 0;
  int64_t last = 0;
  // Of the first flow in a chain of continuations.
  int64_t chain_start = 0;
  int64_t active_since = 0;
  Sample gaps;
  std::array<CicSide, 2> sides;
  Sample active;
  Sample idle;
  uint64_t subflows = 1;
  uint64_t packets = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_CIC_COUNTS_H_
