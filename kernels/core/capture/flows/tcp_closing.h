#ifndef KERNELS_CORE_CAPTURE_FLOWS_TCP_CLOSING_H_
#define KERNELS_CORE_CAPTURE_FLOWS_TCP_CLOSING_H_

#include <cstdint>

#include "kernels/core/capture/flows/sighting.h"

namespace tfext::capture {

// How far a connection has got with closing, by its flags alone. The layout is stored in
// checkpoints.
class TcpClosing {
 public:
  bool has_both_fins() const { return fins_ == kBothSides; }
  bool is_closed() const { return stage_ == kClosed; }

  // For tcp_end: a RST closes, and so does an ACK from the side that got the second FIN.
  void Add(const Sighting& packet, unsigned side) {
    const bool is_last_ack =
        has_both_fins() && side != second_fin_ && packet.has(kAckFlag) && !packet.has(kFinFlag);
    if (is_last_ack || packet.has(kRstFlag)) stage_ = kClosed;
    if (!packet.has(kFinFlag) || has_both_fins()) return;
    fins_ |= 1U << side;
    second_fin_ = side;
  }

  // CICFlowMeter's rule, in which a flow's first packet moves nothing.
  void AddAsCic(const Sighting& packet, unsigned side, bool is_first) {
    if (packet.has(kFinFlag)) fins_ |= 1U << side;
    if (is_first) return;
    if (packet.has(kFinFlag)) {
      if (stage_ == kOneFin && has_both_fins()) stage_ = kTwoFins;
      if (stage_ == kOpen) stage_ = kOneFin;
    } else if (packet.has(kRstFlag) || (packet.has(kAckFlag) && stage_ == kTwoFins)) {
      stage_ = kClosed;
    }
  }

 private:
  enum Stage : uint8_t { kOpen, kOneFin, kTwoFins, kClosed };
  static constexpr uint8_t kBothSides = 3;

  uint8_t stage_ = kOpen;
  // A bit for each side that has sent one.
  uint8_t fins_ = 0;
  uint8_t second_fin_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_TCP_CLOSING_H_
