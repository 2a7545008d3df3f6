#ifndef KERNELS_CORE_CAPTURE_PACKETS_PACKET_SELECTOR_H_
#define KERNELS_CORE_CAPTURE_PACKETS_PACKET_SELECTOR_H_

#include <cstdint>
#include <deque>
#include <string>

#include "kernels/core/capture/packets/fragment_joiner.h"
#include "kernels/core/capture/packets/packet_batch.h"
#include "kernels/core/capture/packets/selection.h"

namespace tfext::capture {

// Passes the packets of a subset on to a batch, with their labels. In a subset, a fragment that
// comes before its datagram's first waits for that, so as to go where its flow goes.
class PacketSelector {
 public:
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.selector_, self.fragments_, self.ready_, self.waiting_bytes_);
  }

  PacketSelector(const Selection& selection, const engine::SourceContext& context, Tunnels tunnels)
      : selector_(selection, context), tunnels_(TunnelsOfFlows(tunnels)) {}

  // Takes every packet, also those that the shard does not own. Adds one at most.
  void Offer(const Packet& packet, int32_t file, bool is_owned, PacketBatch* packets);

  // Adds a packet that has waited, if there is one. These must be taken before the next Offer().
  bool AddReady(PacketBatch* packets);

  // Ends all waiting. Returns whether that has made packets ready.
  bool EndFile();
  void EndInput() { selector_.WarnOfUnusedRules(); }

  // About how much there is to save.
  size_t state_bytes() const { return waiting_bytes_ + 128 * fragments_.size(); }

 private:
  struct Held {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.time, self.data, self.wire_length, self.link_type, self.interface, self.file,
              self.label);
    }

    PacketTime time;
    std::string data;
    uint32_t wire_length = 0;
    int32_t link_type = 0;
    int32_t interface = 0;
    int32_t file = 0;
    int32_t label = -1;
  };

  void Release(const Direction& direction, Held& held);

  Selector selector_;
  Tunnels tunnels_;
  FragmentJoiner<Held> fragments_;
  uint64_t waiting_bytes_ = 0;
  std::deque<Held> ready_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_PACKET_SELECTOR_H_
