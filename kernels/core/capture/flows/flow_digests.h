#ifndef KERNELS_CORE_CAPTURE_FLOWS_FLOW_DIGESTS_H_
#define KERNELS_CORE_CAPTURE_FLOWS_FLOW_DIGESTS_H_

#include <algorithm>
#include <memory>
#include <vector>

#include "kernels/core/capture/container/packet_runs.h"
#include "kernels/core/capture/decode/decoder.h"
#include "kernels/core/capture/flows/packet_queue.h"

namespace tfext::capture {

// Makes a chunk's packets ready to be counted. `kSight` tells what it counts of one.
template <typename Sighted, Sighted (*kSight)(const Packet&, const Headers&, int64_t time),
          typename Table>
class FlowDigests final : public PacketDigests {
 public:
  using Queued = typename PacketQueue<Sighted>::Packet;

  explicit FlowDigests(Tunnels tunnels) : tunnels_(tunnels) {}

  static NewDigests For(Tunnels tunnels) {
    return [tunnels] { return std::make_unique<FlowDigests>(tunnels); };
  }

  // Calls each stage with each packet, and returns the last one's time. A stage takes several
  // packets before the next begins, so that their waits for memory overlap.
  template <typename... Stages>
  static int64_t InStages(const PacketRun& run, const Stages&... stages) {
    constexpr size_t kGroup = 32;
    const Queued* const packets =
        &static_cast<const FlowDigests*>(run.digests)->packets_[run.first];
    for (size_t first = 0; first < run.count; first += kGroup) {
      const Queued* const end = packets + std::min(first + kGroup, run.count);
      (std::for_each(packets + first, end, stages), ...);
    }
    return packets[run.count - 1].sighting.time;
  }

  void Clear() override { packets_.clear(); }

  bool Add(const Packet& packet) override {
    Decode(packet, tunnels_, &headers_);
    Queued& queued = packets_.emplace_back();
    queued.sighting = kSight(packet, headers_, packet.time.Nanoseconds());
    FindDirection(headers_, &queued.direction);
    return headers_.is_ip() && !headers_.fragment;
  }

  void Finish() override {
    for (Queued& queued : packets_) queued.hash = Table::Hash(queued.direction.key);
  }

 private:
  Tunnels tunnels_;
  Headers headers_;
  std::vector<Queued> packets_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_FLOW_DIGESTS_H_
