// What the detailed tracker keeps besides finished flows. All of it is stored in checkpoints.

#ifndef KERNELS_CORE_CAPTURE_FLOWS_DETAILED_STATE_H_
#define KERNELS_CORE_CAPTURE_FLOWS_DETAILED_STATE_H_

#include <algorithm>
#include <cstdint>
#include <string>

#include "kernels/core/capture/flows/flow.h"
#include "kernels/core/capture/flows/name_reader.h"
#include "kernels/core/capture/flows/tcp_closing.h"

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

inline DetailedSighting SightingOf(const Packet& packet, const Headers& headers, int64_t time,
                                   int32_t file) {
  const auto or_zero = [](int64_t value) {
    return static_cast<uint32_t>(std::max<int64_t>(value, 0));
  };
  const bool has_payload =
      (headers.protocol == kTcp || headers.protocol == kUdp) && headers.payload_offset != kAbsent;
  const bool has_header = has_payload && headers.transport_offset != kAbsent;
  return {{time, packet.wire_length, or_zero(headers.tcp_flags)},
          file,
          has_header ? or_zero(headers.payload_offset - headers.transport_offset) : 0,
          has_payload ? or_zero(headers.payload_length) : 0,
          or_zero(headers.tcp_seq),
          or_zero(headers.tcp_window),
          static_cast<int16_t>(headers.icmp_type),
          static_cast<int16_t>(headers.icmp_code)};
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_DETAILED_STATE_H_
