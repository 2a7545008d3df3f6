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
    Decode(packet, tunnels_, &headers_);
    if (!headers_.is_ip()) return Advance(time);
    const Sighting sighting{time, packet.wire_length,
                            static_cast<uint32_t>(std::max(headers_.tcp_flags, 0))};
    Direction direction = DirectionOf(headers_);
    if (!headers_.fragment && options_.first_bytes.length() == 0) return Queue(direction, sighting);
    Advance(time);
    if (headers_.fragment && !Join(packet, headers_.fragment, sighting, &direction)) return;
    if (std::string* bytes = Count(direction, sighting)) AppendExcerpt(packet, bytes);
  }

  void Advance(int64_t time) final {
    while (queued_ > 0) CountOldestQueued();
    Expire(time);
  }

  bool CloseOne() override {
    if (queued_ > 0) {
      CountOldestQueued();
    } else if (!datagrams_.empty()) {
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
    std::vector<std::pair<Direction, Sighting>> queued;
    for (size_t i = queue_front_; i < queue_front_ + queued_; ++i) {
      queued.emplace_back(queue_[i % kQueueSize].direction, queue_[i % kQueueSize].sighting);
    }
    save(queued);
  }

  void Restore(Cursor* state) override {
    std::vector<std::pair<Direction, Sighting>> queued;
    Restorer{state}(open_, datagrams_, finished_, queued);
    for (const auto& [direction, sighting] : queued) Queue(direction, sighting);
  }

 private:
  using Table = RecencyMap<FlowKey, Flow>;

  struct Queued {
    Direction direction;
    Sighting sighting;
    uint64_t hash;
  };

  // Counting a packet is mostly waiting for its flow to come from memory. So packets pass through a
  // short queue, in order, while their flows are fetched.
  static constexpr size_t kQueueSize = 8;

  Queued& QueuedAt(size_t place) { return queue_[(queue_front_ + place) % kQueueSize]; }

  void Queue(const Direction& direction, const Sighting& sighting) {
    if (queued_ == kQueueSize) CountOldestQueued();
    Queued& added = QueuedAt(queued_++) = {direction, sighting, Table::Hash(direction.key)};
    open_.PrefetchSlot(added.hash);
    if (queued_ < kQueueSize) return;
    open_.PrefetchEntry(QueuedAt(5).hash);
    open_.PrefetchNeighbours(QueuedAt(2).hash);
  }

  void CountOldestQueued() {
    const Queued& oldest = QueuedAt(0);
    ++queue_front_;
    --queued_;
    Expire(oldest.sighting.time);
    Count(oldest.direction, oldest.sighting, oldest.hash);
  }

  void Expire(int64_t time) {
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
    return Count(direction, sighting, Table::Hash(direction.key));
  }

  std::string* Count(const Direction& direction, const Sighting& sighting, uint64_t hash) {
    if (shard_.count > 1 && !shard_.Owns(static_cast<int64_t>(HashOf(direction.key, 0) >> 1U))) {
      return nullptr;
    }
    Flow& flow = FlowAt(direction.key, hash, sighting.time);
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
    constexpr size_t kReserved = 16;
    // Most flows that get a second packet get many.
    if (flow.first_packets.size() == 1)
      flow.first_packets.reserve(std::min(options_.first_packets, kReserved));
    flow.first_packets.push_back({gap, sighting.size, side});
    return options_.first_bytes.length() > 0 ? &flow.first_bytes : nullptr;
  }

  // The open flow that a packet at `time` belongs to, new if need be.
  Flow& FlowAt(const FlowKey& key, uint64_t hash, int64_t time) {
    const auto entry = open_.Find(key, hash);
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
  Headers headers_;
  std::array<Queued, kQueueSize> queue_{};
  size_t queue_front_ = 0;
  size_t queued_ = 0;
  Table open_;
  RecencyMap<DatagramKey, Datagram> datagrams_;
  FinishedFlows finished_;
};

}  // namespace

std::unique_ptr<Tracker> NewFlowTracker(const FlowOptions& options, Tunnels tunnels, Shard shard) {
  return std::make_unique<FlowTracker>(options, tunnels, shard);
}

}  // namespace tfext
