#include "kernels/core/capture/flow_tracker.h"

#include <cstring>
#include <deque>
#include <utility>

#include "kernels/core/capture/archive.h"
#include "kernels/core/capture/datagram.h"
#include "kernels/core/capture/flow_columns.h"
#include "kernels/core/capture/recency_map.h"

namespace tfext {
namespace {

constexpr unsigned kSyn = 0x02;
constexpr unsigned kAck = 0x10;

struct Direction {
  FlowKey key;
  uint64_t side = 0;
};

// What a flow keeps of a packet.
struct Sighting {
  int64_t time;
  uint32_t size;
  uint32_t tcp_flags;
};

// Only the first fragment has the ports. Those that come before it wait here.
struct Datagram {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.direction, self.has_first, self.time, self.waiting);
  }

  Direction direction;
  uint8_t has_first = 0;
  int64_t time = 0;
  // Each with its excerpt.
  std::vector<std::pair<Sighting, std::string>> waiting;
};

Direction DirectionOf(const Headers& headers) {
  const auto or_zero = [](int32_t value) { return static_cast<uint16_t>(std::max(value, 0)); };
  Direction direction{{{headers.src_ip, headers.dst_ip},
                       {or_zero(headers.src_port), or_zero(headers.dst_port)},
                       or_zero(headers.link.vlan_id),
                       or_zero(headers.link.inner_vlan_id),
                       or_zero(headers.protocol),
                       or_zero(headers.ip_version)}};
  FlowKey& key = direction.key;
  const int order = std::memcmp(key.ips[0].data(), key.ips[1].data(), sizeof(IpAddress));
  if (order > 0 || (order == 0 && key.ports[0] > key.ports[1])) {
    std::swap(key.ips[0], key.ips[1]);
    std::swap(key.ports[0], key.ports[1]);
    direction.side = 1;
  }
  return direction;
}

// Returns the gap. A packet that is stored late has none.
uint64_t Arrive(int64_t time, Arrivals* arrivals) {
  const bool is_first = arrivals->first > arrivals->last;
  const uint64_t gap = is_first ? 0 : Since(arrivals->last, time);
  if (!is_first) arrivals->gaps.Add(gap);
  arrivals->first = std::min(arrivals->first, time);
  arrivals->last = std::max(arrivals->last, time);
  return gap;
}

class FlowTracker : public Tracker {
 public:
  FlowTracker(FlowOptions options, Tunnels tunnels, Shard shard)
      : options_(std::move(options)),
        tunnels_(tunnels == Tunnels::kOuter ? tunnels : Tunnels::kInnermostIp),
        shard_(shard) {}

  void Add(const Packet& packet, int64_t time) override {
    Advance(time);
    Headers headers;
    Decode(packet, tunnels_, &headers);
    if (!headers.is_ip()) return;
    Direction direction = DirectionOf(headers);
    const Sighting sighting{time, packet.wire_length,
                            static_cast<uint32_t>(std::max(headers.tcp_flags, 0))};
    if (headers.fragment && !Join(packet, headers.fragment, sighting, &direction)) return;
    if (std::string* bytes = Count(direction, sighting)) AppendExcerpt(packet, bytes);
  }

  void Advance(int64_t time) final {
    while (!datagrams_.empty() &&
           Distance(datagrams_.begin()->second.time, time) >= kFragmentTimeoutNs) {
      ForgetOldestDatagram();
    }
    while (!open_.empty()) {
      const int64_t last = open_.begin()->second.arrivals.last;
      if (Distance(last, time) < options_.idle_timeout_ns) return;
      // After a step back in time, flows from the future must not hide the idle ones behind them.
      if (last > time) return open_.Touch(open_.begin());
      Close(open_.begin(), FlowEnd::kIdle);
    }
  }

  bool CloseOne() override {
    if (!datagrams_.empty()) {
      ForgetOldestDatagram();
    } else if (!open_.empty()) {
      Close(open_.begin(), FlowEnd::kEndOfInput);
    } else {
      return false;
    }
    return true;
  }

  size_t finished() const override { return finished_.size(); }

  Status Emit(const std::string& field, Columns* columns) const override {
    return EmitFlowColumn(field, finished_, options_.first_packets, options_.first_bytes.length(),
                          columns);
  }

  void Drop(size_t rows) override {
    for (; rows > 0; --rows) finished_.pop_front();
  }

  void Save(size_t dropped, std::string* state) const override {
    Saver save(state);
    save(open_, datagrams_);
    save.AllFrom(dropped, finished_);
  }

  void Restore(Cursor* state) override { Restorer{state}(open_, datagrams_, finished_); }

 private:
  using Table = RecencyMap<FlowKey, Flow>;

  void AppendExcerpt(const Packet& packet, std::string* bytes) {
    const size_t start = bytes->size();
    bytes->resize(start + options_.first_bytes.length());
    options_.first_bytes.Cut(packet, reinterpret_cast<uint8_t*>(bytes->data() + start));
  }

  // Gives a fragment its datagram's direction. False if it has to wait for that.
  bool Join(const Packet& packet, const Fragment& fragment, const Sighting& sighting,
            Direction* direction) {
    Datagram& datagram = datagrams_.Use(DatagramKey::Of(packet, fragment))->second;
    datagram.time = sighting.time;
    if (fragment.offset == 0 || datagram.has_first == 0) datagram.direction = *direction;
    if (fragment.offset == 0) datagram.has_first = 1;
    *direction = datagram.direction;
    const bool waits = datagram.has_first == 0 && datagram.waiting.size() < kMaxFragments;
    if (waits) {
      AppendExcerpt(packet, &datagram.waiting.emplace_back(sighting, "").second);
    } else {
      CountWaiting(&datagram);
    }
    if (datagrams_.size() > kMaxDatagrams) ForgetOldestDatagram();
    return !waits;
  }

  void CountWaiting(Datagram* datagram) {
    for (const auto& [sighting, excerpt] : std::exchange(datagram->waiting, {})) {
      if (std::string* bytes = Count(datagram->direction, sighting)) bytes->append(excerpt);
    }
  }

  // Without their first, fragments make a flow without ports.
  void ForgetOldestDatagram() {
    CountWaiting(&datagrams_.begin()->second);
    datagrams_.Erase(datagrams_.begin());
  }

  // Returns where the packet's excerpt is to be appended, if it is wanted.
  std::string* Count(const Direction& direction, const Sighting& sighting) {
    if (shard_.count > 1 && !shard_.Owns(static_cast<int64_t>(HashOf(direction.key, 0) >> 1U))) {
      return nullptr;
    }
    Flow& flow = FlowAt(direction.key, sighting.time);
    const auto side = static_cast<uint8_t>(direction.side & 1U);
    const bool opens = flow.has_syn == 0 && (sighting.tcp_flags & (kSyn | kAck)) == kSyn;
    if (opens || flow.arrivals.first > flow.arrivals.last) flow.source = side;
    if (opens) flow.has_syn = 1;

    FlowSide& own = flow.sides[side];
    own.sizes.Add(sighting.size);
    Arrive(sighting.time, &own.arrivals);
    const uint64_t gap = Arrive(sighting.time, &flow.arrivals);
    for (unsigned flags = sighting.tcp_flags & 0xffU; flags != 0; flags &= flags - 1) {
      ++own.flags[__builtin_ctz(flags)];
    }
    if (flow.first_packets.size() >= options_.first_packets) return nullptr;
    flow.first_packets.push_back({gap, sighting.size, side});
    return options_.first_bytes.length() > 0 ? &flow.first_bytes : nullptr;
  }

  // The open flow that a packet at `time` belongs to, new if need be.
  Flow& FlowAt(const FlowKey& key, int64_t time) {
    const auto entry = open_.Find(key);
    if (entry != open_.end()) {
      const Arrivals& seen = entry->second.arrivals;
      if (std::max(Since(seen.last, time), Since(time, seen.first)) >= options_.idle_timeout_ns) {
        Close(entry, FlowEnd::kIdle);
      } else if (Since(seen.first, time) >= options_.active_timeout_ns) {
        Close(entry, FlowEnd::kActive);
      } else {
        open_.Touch(entry);
        return entry->second;
      }
    } else if (open_.size() >= options_.max_flows) {
      Close(open_.begin(), FlowEnd::kEvicted);
    }
    return open_.Use(key)->second;
  }

  void Close(Table::Entry entry, FlowEnd end) {
    entry->second.end = end;
    finished_.emplace_back(entry->first, std::move(entry->second));
    open_.Erase(entry);
  }

  FlowOptions options_;
  Tunnels tunnels_;
  Shard shard_;
  Table open_;
  RecencyMap<DatagramKey, Datagram> datagrams_;
  FinishedFlows finished_;
};

}  // namespace

std::unique_ptr<Tracker> NewFlowTracker(const FlowOptions& options, Tunnels tunnels, Shard shard) {
  return std::make_unique<FlowTracker>(options, tunnels, shard);
}

}  // namespace tfext
