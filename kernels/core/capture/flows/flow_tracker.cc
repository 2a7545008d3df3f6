#include "kernels/core/capture/flows/flow_tracker.h"

#include <deque>
#include <utility>

#include "kernels/core/capture/decode/datagram.h"
#include "kernels/core/capture/flows/flow_fields.h"
#include "kernels/core/capture/flows/vlan_watch.h"
#include "kernels/core/capture/timeline/archive.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {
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

void FindDirection(const Headers& headers, Direction* direction) {
  const auto or_zero = [](int32_t value) { return static_cast<uint16_t>(std::max(value, 0)); };
  const auto rank = [&](const IpAddress& address, int32_t port) {
    const auto* const bytes = reinterpret_cast<const char*>(address.data());
    const unsigned __int128 high = Load<uint64_t>(bytes, /*big_endian=*/true);
    return std::pair(high << 64U | Load<uint64_t>(bytes + 8, /*big_endian=*/true), or_zero(port));
  };
  const auto source = rank(headers.src_ip, headers.src_port);
  const auto destination = rank(headers.dst_ip, headers.dst_port);
  // Either is as likely, so nothing branches on it.
  const unsigned side = source.first == destination.first
                            ? static_cast<unsigned>(source.second > destination.second)
                            : static_cast<unsigned>(source.first > destination.first);
  FlowKey& key = direction->key;
  key.ips[side] = headers.src_ip;
  key.ips[side ^ 1U] = headers.dst_ip;
  key.ports[side] = source.second;
  key.ports[side ^ 1U] = destination.second;
  key.outer_vlan_id = or_zero(headers.link.vlan_id);
  key.vlan_id = or_zero(headers.link.inner_vlan_id);
  key.protocol = or_zero(headers.protocol);
  key.ip_version = or_zero(headers.ip_version);
  direction->side = side;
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

void Prefetch(const void* begin, const void* end) {
  const char* const last = static_cast<const char*>(end) - 1;
  for (const char* at = static_cast<const char*>(begin); at < last; at += 64) {
    __builtin_prefetch(at);
  }
  __builtin_prefetch(last);
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

class FlowTracker : public Tracker {
 public:
  FlowTracker(FlowOptions options, Tunnels tunnels, engine::Shard shard)
      : options_(std::move(options)),
        tunnels_(tunnels == Tunnels::kOuter ? tunnels : Tunnels::kInnermostIp),
        shard_(shard) {}

  void Add(const Packet& packet, int64_t time) override {
    Decode(packet, tunnels_, &headers_);
    NoteUndecoded(headers_);
    if (!headers_.is_ip()) return Advance(time);
    const Sighting sighting{time, packet.wire_length,
                            static_cast<uint32_t>(std::max(headers_.tcp_flags, 0))};
    if (!headers_.fragment && options_.first_bytes.length() == 0) {
      return FindDirection(headers_, Queue(sighting));
    }
    Direction direction;
    FindDirection(headers_, &direction);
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

  bool reads_payloads() const override { return false; }

  size_t finished() const override { return finished_.size(); }

  Status Emit(batch::RowWriter* writer) const override {
    return batch::EmitFields(options_.fields, finished_, writer);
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
    for (const auto& [direction, sighting] : queued) *Queue(sighting) = direction;
  }

 private:
  using Table = RecencyMap<FlowKey, Flow>;

  struct Queued {
    Direction direction;
    Sighting sighting;
    uint32_t hash;
  };

  // Counting a packet is mostly waiting for its flow to come from memory. So packets pass through a
  // short queue, in order, while their flows are fetched.
  static constexpr size_t kQueueSize = 8;

  Queued& QueuedAt(size_t place) { return queue_[(queue_front_ + place) % kQueueSize]; }

  // Returns the packet's direction, to be filled in. That is not read until the next call, since
  // reading small stores back at once in larger pieces stalls the processor.
  Direction* Queue(const Sighting& sighting) {
    if (queued_ == kQueueSize) CountOldestQueued();
    if (queued_ >= 1) {
      Queued& last = QueuedAt(queued_ - 1);
      open_.PrefetchSlot(last.hash = Table::Hash(last.direction.key));
    }
    if (queued_ >= 3) PrefetchFlow(QueuedAt(queued_ - 3));
    Queued& added = QueuedAt(queued_++);
    added.sighting = sighting;
    return &added.direction;
  }

  void PrefetchFlow(const Queued& packet) const {
    const Table::Pair* const pair = open_.Guess(packet.hash);
    if (pair == nullptr) return;
    const Flow& flow = pair->second;
    Prefetch(pair, &flow.sides);
    const FlowSide* const side = &flow.sides[packet.direction.side & 1U];
    Prefetch(side, side + 1);
  }

  void CountOldestQueued() {
    const Queued& oldest = QueuedAt(0);
    ++queue_front_;
    --queued_;
    Expire(oldest.sighting.time);
    const bool is_hashed = queued_ > 0;
    Count(oldest.direction, oldest.sighting,
          is_hashed ? oldest.hash : Table::Hash(oldest.direction.key));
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

  std::string* Count(const Direction& direction, const Sighting& sighting, uint32_t hash) {
    if (shard_.count > 1 && !shard_.Owns(static_cast<int64_t>(HashOf(direction.key, 0) >> 1U))) {
      return nullptr;
    }
    Flow& flow = FlowAt(direction.key, hash, sighting.time);
    const auto side = static_cast<uint8_t>(direction.side & 1U);
    if (flow.arrivals.first > flow.arrivals.last) vlans_.Opened(direction.key, side, reporter());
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
  Flow& FlowAt(const FlowKey& key, uint32_t hash, int64_t time) {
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
  engine::Shard shard_;
  Headers headers_;
  VlanWatch vlans_;
  std::array<Queued, kQueueSize> queue_{};
  size_t queue_front_ = 0;
  size_t queued_ = 0;
  Table open_;
  RecencyMap<DatagramKey, Datagram> datagrams_;
  FinishedFlows finished_;
};

}  // namespace

std::unique_ptr<Tracker> NewFlowTracker(const FlowOptions& options, Tunnels tunnels,
                                        engine::Shard shard) {
  return std::make_unique<FlowTracker>(options, tunnels, shard);
}

}  // namespace tfext::capture
