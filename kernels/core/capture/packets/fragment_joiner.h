#ifndef KERNELS_CORE_CAPTURE_PACKETS_FRAGMENT_JOINER_H_
#define KERNELS_CORE_CAPTURE_PACKETS_FRAGMENT_JOINER_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/core/capture/decode/datagram.h"
#include "kernels/core/capture/packets/flow_key.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// Finds the flow of IP fragments. Only the first has the ports, so those that come before it wait
// here, each as a `Waiting`. They leave through release(direction, waiting).
template <typename Waiting>
class FragmentJoiner {
 public:
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.datagrams_);
  }

  size_t size() const { return datagrams_.size(); }

  // Gives a fragment its datagram's direction. If it has to wait for that, and `may_wait`, this
  // stores keep() and returns false.
  template <typename Keep, typename Release>
  bool Join(const Packet& packet, const Fragment& fragment, int64_t time, bool may_wait,
            Direction* direction, const Keep& keep, const Release& release) {
    Datagram& datagram = datagrams_.Use(DatagramKey::Of(packet, fragment))->second;
    datagram.time = time;
    if (fragment.offset == 0 || datagram.has_first == 0) datagram.direction = *direction;
    if (fragment.offset == 0) datagram.has_first = 1;
    *direction = datagram.direction;
    const bool is_due = datagram.has_first != 0 || datagram.waiting.size() >= kMaxFragments;
    const bool waits = !is_due && may_wait;
    if (waits) datagram.waiting.push_back(keep());
    if (is_due) ReleaseAll(&datagram, release);
    if (datagrams_.size() > kMaxDatagrams) ForgetOldest(release);
    return !waits;
  }

  template <typename Release>
  void Expire(int64_t time, const Release& release) {
    while (!datagrams_.empty()) {
      const auto [earlier, later] = std::minmax(datagrams_.begin()->second.time, time);
      if (static_cast<uint64_t>(later) - static_cast<uint64_t>(earlier) < kFragmentTimeoutNs)
        return;
      ForgetOldest(release);
    }
  }

  // Without their first, fragments make a flow without ports.
  template <typename Release>
  void ForgetOldest(const Release& release) {
    ReleaseAll(&datagrams_.begin()->second, release);
    datagrams_.Erase(datagrams_.begin());
  }

 private:
  struct Datagram {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.direction, self.has_first, self.time, self.waiting);
    }

    Direction direction;
    uint8_t has_first = 0;
    int64_t time = 0;
    std::vector<Waiting> waiting;
  };

  template <typename Release>
  static void ReleaseAll(Datagram* datagram, const Release& release) {
    for (Waiting& each : std::exchange(datagram->waiting, {})) release(datagram->direction, each);
  }

  RecencyMap<DatagramKey, Datagram> datagrams_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_FRAGMENT_JOINER_H_
