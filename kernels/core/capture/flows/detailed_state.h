// What the detailed tracker keeps besides finished flows. All of it is stored in checkpoints.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_DETAILED_STATE_H_
#define KERNELS_CORE_CAPTURE_FLOWS_DETAILED_STATE_H_

#include <algorithm>
#include <cstdint>
#include <string>

#include "kernels/core/capture/flows/flow.h"
#include "kernels/core/capture/flows/name_reader.h"
#include "kernels/core/capture/flows/packet_queue.h"
#include "kernels/core/capture/flows/tcp_closing.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// It goes on after it has been delivered early, when the numbers in `flow` are all that is left.
struct OpenFlow {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    Flow::AllMembers(self.flow, archive);
    archive(self.start, self.chain_start, self.counted, self.closing, self.is_delivered,
            self.searches);
  }

  // The time of its first packet, and of the first of the flow that it continues.
  int64_t start = 0;
  int64_t chain_start = 0;
  uint32_t counted = 0;
  TcpClosing closing;
  uint8_t is_delivered = 0;
  NameReader::Searches searches{};
  Flow flow;
};

// An ended flow that decides what becomes of the next packet of its key.
struct EndedFlow {
  int64_t last;
  int64_t chain_start;
  uint32_t source;
  uint32_t is_closed;
};

struct PacketExcerpts {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.bytes, self.length, self.headers);
  }

  std::string bytes;
  int32_t length = 0;
  std::string headers;
};

using DetailedPacket = PacketQueue<DetailedSighting>::Packet;

// These start to fetch what counting a packet will need. A flow leads to its CicCounts.
inline void PrefetchFlow(const DetailedPacket& packet, const RecencyMap<FlowKey, OpenFlow>& open,
                         bool is_cic) {
  const auto* const pair = open.Guess(packet.hash);
  if (pair == nullptr) return;
  const Flow& flow = pair->second.flow;
  Prefetch(pair, &flow.sides);
  Prefetch(&flow.icmp_type, &flow.names);
  const FlowSide* const side = &flow.sides[packet.direction.side & 1U];
  if (!is_cic) Prefetch(side, side + 1);
}

inline void PrefetchCicCounts(const DetailedPacket& packet,
                              const RecencyMap<FlowKey, OpenFlow>& open) {
  const auto* const pair = open.Guess(packet.hash);
  if (pair == nullptr) return;
  const Flow& flow = pair->second.flow;
  const CicCounts& counts = *flow.cic;
  const unsigned side = flow.SideOf(packet.direction.side);
  Prefetch(&counts, &counts.sides);
  Prefetch(&counts.sides[side], &counts.sides[side] + 1);
  __builtin_prefetch(&counts.sides[side ^ 1U].bulks.run_last);
  __builtin_prefetch(&counts.packets);
}

// It lacks the file.
inline DetailedSighting DetailsOf(const Packet& packet, const Headers& headers, int64_t time) {
  const auto or_zero = [](int64_t value) {
    return static_cast<uint32_t>(std::max<int64_t>(value, 0));
  };
  const bool has_payload =
      (headers.protocol == kTcp || headers.protocol == kUdp) && headers.payload_offset != kAbsent;
  const bool has_header = has_payload && headers.transport_offset != kAbsent;
  return {{time, packet.wire_length, or_zero(headers.tcp_flags)},
          0,
          has_header ? or_zero(headers.payload_offset - headers.transport_offset) : 0,
          has_payload ? or_zero(headers.payload_length) : 0,
          or_zero(headers.tcp_seq),
          or_zero(headers.tcp_window),
          static_cast<int16_t>(headers.icmp_type),
          static_cast<int16_t>(headers.icmp_code)};
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_DETAILED_STATE_H_
