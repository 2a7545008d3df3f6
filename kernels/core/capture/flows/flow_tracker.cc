#include "kernels/core/capture/flows/flow_tracker.h"

#include <deque>
#include <utility>

#include "kernels/core/capture/flows/flow_counting.h"
#include "kernels/core/capture/flows/flow_digests.h"
#include "kernels/core/capture/flows/flow_fields.h"
#include "kernels/core/capture/flows/packet_queue.h"
#include "kernels/core/capture/flows/vlan_watch.h"
#include "kernels/core/capture/packets/fragment_joiner.h"
#include "kernels/core/capture/timeline/archive.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {
namespace {

Sighting SightingOf(const Packet& packet, const Headers& headers, int64_t time) {
  return {time, packet.wire_length, static_cast<uint32_t>(std::max(headers.tcp_flags, 0))};
}

class FlowTracker final : public Tracker {
 public:
  FlowTracker(FlowOptions options, Tunnels tunnels, engine::Shard shard)
      : options_(std::move(options)), tunnels_(TunnelsOfFlows(tunnels)), shard_(shard) {}

  void Add(const Packet& packet, int64_t time) override {
    Decode(packet, tunnels_, &headers_);
    NoteUndecoded(headers_);
    if (!headers_.is_ip()) return Advance(time);
    const Sighting sighting = SightingOf(packet, headers_, time);
    if (!headers_.fragment && options_.first_bytes.length() == 0) {
      return FindDirection(headers_, Queue(sighting));
    }
    Direction direction;
    FindDirection(headers_, &direction);
    Advance(time);
    const auto keep = [&] {
      Waiting waiting(sighting, "");
      AppendExcerpt(packet, &waiting.second);
      return waiting;
    };
    if (headers_.fragment && !fragments_.Join(packet, headers_.fragment, time, /*may_wait=*/true,
                                              &direction, keep, CountWaiting{this})) {
      return;
    }
    if (std::string* bytes = Count(direction, sighting)) AppendExcerpt(packet, bytes);
  }

  NewDigests Digests() const override {
    return options_.first_bytes.length() == 0 ? Digested::For(tunnels_) : nullptr;
  }

  int64_t AddRun(const PacketRun& run) override {
    while (queue_.size() > 0) CountOldestQueued();
    return Digested::InStages(
        run, [this](const Queued& packet) { open_.PrefetchSlot(packet.hash); },
        [this](const Queued& packet) { PrefetchFlow(packet); },
        [this](const Queued& packet) { CountQueued(packet); });
  }

  void Advance(int64_t time) override {
    while (queue_.size() > 0) CountOldestQueued();
    Expire(time);
  }

  bool CloseOne() override {
    if (queue_.size() > 0) {
      CountOldestQueued();
    } else if (fragments_.size() > 0) {
      fragments_.ForgetOldest(CountWaiting{this});
    } else if (!open_.empty()) {
      Close(open_.begin(), FlowEnd::kEndOfInput);
    } else {
      return false;
    }
    return true;
  }

  bool reads_payloads() const override { return false; }

  size_t finished() const override { return finished_.size(); }

  Status Emit(batch::RowWriter* writer) override {
    return batch::EmitFields(options_.fields, finished_, writer);
  }

  void Drop(size_t rows) override {
    for (; rows > 0; --rows) finished_.pop_front();
  }

  void Save(size_t dropped, std::string* state) const override {
    Saver save(state);
    save(open_, fragments_);
    save.AllFrom(dropped, finished_);
    std::vector<std::pair<Direction, Sighting>> queued;
    queued.reserve(queue_.size());
    for (size_t i = 0; i < queue_.size(); ++i) {
      queued.emplace_back(queue_[i].direction, queue_[i].sighting);
    }
    save(queued);
  }

  void Restore(Cursor* state) override {
    std::vector<std::pair<Direction, Sighting>> queued;
    Restorer{state}(open_, fragments_, finished_, queued);
    for (const auto& [direction, sighting] : queued) *Queue(sighting) = direction;
  }

 private:
  using Table = RecencyMap<FlowKey, Flow>;
  using Digested = FlowDigests<Sighting, SightingOf, Table>;
  using Queued = Digested::Queued;

  // A fragment, with its excerpt.
  using Waiting = std::pair<Sighting, std::string>;

  struct CountWaiting {
    void operator()(const Direction& direction, const Waiting& waiting) const {
      if (std::string* bytes = tracker->Count(direction, waiting.first)) *bytes += waiting.second;
    }
    FlowTracker* tracker;
  };

  // Returns the packet's direction, to be filled in.
  Direction* Queue(const Sighting& sighting) {
    if (queue_.is_full()) CountOldestQueued();
    auto& added = queue_.Push(open_);
    added.sighting = sighting;
    if (const Queued* const earlier = queue_.OfAge(3)) PrefetchFlow(*earlier);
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

  void CountOldestQueued() { CountQueued(queue_.Pop(open_)); }

  void CountQueued(const Queued& packet) {
    Expire(packet.sighting.time);
    Count(packet.direction, packet.sighting, packet.hash);
  }

  void Expire(int64_t time) {
    fragments_.Expire(time, CountWaiting{this});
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

  // Returns where the packet's excerpt is to be appended, if it is wanted.
  std::string* Count(const Direction& direction, const Sighting& sighting) {
    return Count(direction, sighting, Table::Hash(direction.key));
  }

  std::string* Count(const Direction& direction, const Sighting& sighting, uint32_t hash) {
    if (!ShardOwns(shard_, direction.key)) return nullptr;
    Flow& flow = FlowAt(direction.key, hash, sighting.time);
    const auto side = static_cast<uint8_t>(direction.side & 1U);
    if (flow.arrivals.first > flow.arrivals.last) vlans_.Opened(direction.key, side, reporter());
    CountOnSide(sighting, side, &flow);
    const FirstPacket first{Arrive(sighting.time, &flow.arrivals), sighting.size, side};
    if (!KeepIfAmongFirst(first, options_.first_packets, &flow)) return nullptr;
    return options_.first_bytes.length() > 0 ? &flow.first_bytes : nullptr;
  }

  // The open flow that a packet at `time` belongs to, new if need be.
  Flow& FlowAt(const FlowKey& key, uint32_t hash, int64_t time) {
    const auto entry = open_.Find(key, hash);
    if (entry != open_.end()) {
      const Arrivals& seen = entry->second.arrivals;
      if (IsIdleAt(seen, time, options_.idle_timeout_ns)) {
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
  PacketQueue<Sighting> queue_;
  Table open_;
  FragmentJoiner<Waiting> fragments_;
  FinishedFlows finished_;
};

}  // namespace

std::unique_ptr<Tracker> NewFlowTracker(const FlowOptions& options, Tunnels tunnels,
                                        engine::Shard shard) {
  return std::make_unique<FlowTracker>(options, tunnels, shard);
}

}  // namespace tfext::capture
