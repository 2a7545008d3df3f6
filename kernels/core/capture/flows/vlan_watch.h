#ifndef KERNELS_CORE_CAPTURE_FLOWS_VLAN_WATCH_H_
#define KERNELS_CORE_CAPTURE_FLOWS_VLAN_WATCH_H_

#include <array>
#include <cstdint>
#include <string>

#include "kernels/core/base/reporter.h"
#include "kernels/core/base/status.h"
#include "kernels/core/capture/flows/flow.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// A mirror port may tag only one direction. Tags are part of a flow's key, since two VLANs may use
// the same addresses, so each connection then makes two flows. This notices that, and warns.
class VlanWatch {
 public:
  // To be called for each new flow, with the side that sent its first packet.
  void Opened(const FlowKey& key, uint8_t side, Reporter* reporter) {
    if (warned_ || reporter == nullptr) return;
    FlowKey untagged = key;
    untagged.outer_vlan_id = untagged.vlan_id = 0;
    const Opening now{HashOf(untagged, 0), key.outer_vlan_id, key.vlan_id, side};
    Opening& before = recent_[now.hash % recent_.size()];
    warned_ = before.hash == now.hash && before.side != now.side &&
              (before.outer != now.outer || before.inner != now.inner);
    if (warned_) {
      reporter->WarnOnce(
          "one-way VLAN",
          Cat("a connection has ", before.Tags(), " in one direction and ", now.Tags(),
              " in the other, so it counts as two one-way flows; to join such flows, remove the",
              " tags first, as `tcprewrite --enet-vlan=del` does"));
    }
    before = now;
  }

 private:
  struct Opening {
    std::string Tags() const {
      if (outer != inner) return Cat("VLAN ", inner, " within VLAN ", outer);
      return inner == 0 ? "no VLAN tag" : Cat("VLAN ", inner);
    }

    uint64_t hash;
    uint16_t outer;
    uint16_t inner;
    uint8_t side;
  };

  // An answer comes soon, and one is enough, so a new flow may take an older one's place.
  std::array<Opening, 512> recent_{};
  bool warned_ = false;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_VLAN_WATCH_H_
