#include "kernels/core/capture/packets/packet_selector.h"

#include <algorithm>
#include <utility>

namespace tfext::capture {
namespace {

// Beyond this, a fragment is drawn without its ports.
constexpr uint64_t kMaxWaitingBytes = uint64_t{64} << 20U;

// Without IP, the link addresses stand in, so that such packets too are spread over the subsets.
void FindLinkKey(const Headers& headers, FlowKey* key) {
  const auto [lesser, greater] = std::minmax(headers.link.src_mac, headers.link.dst_mac);
  std::copy(lesser.begin(), lesser.end(), key->ips[0].begin());
  std::copy(greater.begin(), greater.end(), key->ips[1].begin());
}

}  // namespace

void PacketSelector::Offer(const Packet& packet, int32_t file, bool is_owned,
                           PacketBatch* packets) {
  const auto hold = [&](int32_t label) {
    return Held{packet.time,
                std::string(packet.data),
                packet.wire_length,
                packet.link_type,
                packet.interface,
                file,
                label};
  };
  const int64_t time = packet.time.Nanoseconds();
  Direction direction;
  if (selector_.draws_keys() || selector_.has_rules()) {
    Headers headers;
    Decode(packet, tunnels_, &headers);
    if (headers.is_ip()) {
      FindDirection(headers, &direction);
    } else {
      FindLinkKey(headers, &direction.key);
    }
    const auto release = [this](const Direction& found, Held& held) { Release(found, held); };
    const auto keep = [&] {
      waiting_bytes_ += packet.data.size();
      return hold(-1);
    };
    fragments_.Expire(time, release);
    const bool may_wait = is_owned && selector_.draws_keys() && waiting_bytes_ < kMaxWaitingBytes;
    if (headers.fragment &&
        !fragments_.Join(packet, headers.fragment, time, may_wait, &direction, keep, release)) {
      return;
    }
  }
  if (!is_owned || !selector_.Holds(direction.key, file)) {
    return selector_.PassOver(direction.key, time);
  }
  const int32_t label = selector_.LabelOf(direction.key, time, file);
  if (!ready_.empty()) return ready_.push_back(hold(label));
  packets->AddLabelled(packet, file, label);
}

void PacketSelector::Release(const Direction& direction, Held& held) {
  waiting_bytes_ -= held.data.size();
  held.label = selector_.LabelOf(direction.key, held.time.Nanoseconds(), held.file);
  if (selector_.Holds(direction.key, held.file)) ready_.push_back(std::move(held));
}

bool PacketSelector::AddReady(PacketBatch* packets) {
  if (ready_.empty()) return false;
  Held& held = ready_.front();
  held.time.ticks_per_second = std::max<uint64_t>(held.time.ticks_per_second, 1);  // If restored.
  packets->AddLabelled({held.time, held.data, held.wire_length, held.link_type, held.interface},
                       held.file, held.label);
  ready_.pop_front();
  return true;
}

bool PacketSelector::EndFile() {
  while (fragments_.size() > 0) {
    fragments_.ForgetOldest([this](const Direction& found, Held& held) { Release(found, held); });
  }
  return !ready_.empty();
}

}  // namespace tfext::capture
