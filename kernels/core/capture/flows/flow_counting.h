// What a packet adds to its flow's NFStream columns.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_COUNTING_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_COUNTING_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/capture/flows/flow.h"
#include "kernels/core/capture/timeline/recency_map.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

// Returns the gap. A packet that is stored late has none.
inline uint64_t Arrive(int64_t time, Arrivals* arrivals) {
  const bool is_first = arrivals->first > arrivals->last;
  const uint64_t gap = is_first ? 0 : Since(arrivals->last, time);
  if (!is_first) arrivals->gaps.Add(gap);
  arrivals->first = std::min(arrivals->first, time);
  arrivals->last = std::max(arrivals->last, time);
  return gap;
}

// Comes before the flow's own Arrive().
inline void CountOnSide(const Sighting& sighting, uint8_t side, Flow* flow) {
  const bool opens = flow->has_syn == 0 && sighting.opens();
  if (opens || flow->arrivals.first > flow->arrivals.last) flow->source = side;
  if (opens) flow->has_syn = 1;
  FlowSide& own = flow->sides[side];
  own.sizes.Add(sighting.size);
  Arrive(sighting.time, &own.arrivals);
  for (unsigned flags = sighting.tcp_flags & 0xffU; flags != 0; flags &= flags - 1) {
    ++own.flags[__builtin_ctz(flags)];
  }
}

// False if the flow has its `wanted` first packets already.
inline bool KeepIfAmongFirst(const FirstPacket& packet, size_t wanted, Flow* flow) {
  if (flow->first_packets.size() >= wanted) return false;
  constexpr size_t kReserved = 16;
  // Most flows that get a second packet get many.
  if (flow->first_packets.size() == 1) flow->first_packets.reserve(std::min(wanted, kReserved));
  flow->first_packets.push_back(packet);
  return true;
}

// Whether a packet at `time` is too far from a flow, in either direction, to be part of it.
inline bool IsIdleAt(const Arrivals& seen, int64_t time, uint64_t timeout) {
  return std::max(Since(seen.last, time), Since(time, seen.first)) >= timeout;
}

inline bool ShardOwns(const engine::Shard& shard, const FlowKey& key) {
  return shard.count == 1 || shard.Owns(static_cast<int64_t>(HashOf(key, 0) >> 1U));
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_COUNTING_H_
