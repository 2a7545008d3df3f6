#include "kernels/core/capture/flows/detailed_tracker.h"

#include <optional>
#include <utility>

#include "kernels/core/capture/flows/detailed_state.h"
#include "kernels/core/capture/flows/flow_counting.h"
#include "kernels/core/capture/flows/flow_digests.h"
#include "kernels/core/capture/flows/packet_queue.h"
#include "kernels/core/capture/flows/vlan_watch.h"
#include "kernels/core/capture/packets/fragment_joiner.h"
#include "kernels/core/capture/timeline/archive.h"

namespace tfext::capture {
namespace {

class DetailedTracker final : public Tracker {
 public:
  DetailedTracker(FlowOptions options, const DetailOptions& details, Tunnels tunnels,
                  const engine::SourceContext& context)
      : options_(std::move(options)),
        details_(details),
        first_headers_(details.first_headers),
        tunnels_(TunnelsOfFlows(tunnels)),
        shard_(context.shard),
        selector_(details.selection, context),
        names_(details.names, context.reporter),
        needs_packets_(names_.is_wanted() || options_.first_bytes.length() > 0 ||
                       first_headers_.length() > 0) {}

  void Add(const Packet& packet, int64_t time) override {
    Decode(packet, tunnels_, &headers_);
    NoteUndecoded(headers_);
    if (!needs_packets_ && headers_.is_ip() && !headers_.fragment) return Queue(packet, time);
    Direction direction;
    FindDirection(headers_, &direction);
    Advance(time);
    if (!headers_.is_ip()) return;
    DetailedSighting sighting = DetailsOf(packet, headers_, time);
    sighting.file = file();
    const auto keep = [&] { return Waiting(sighting, Cut(packet)); };
    if (headers_.fragment && !fragments_.Join(packet, headers_.fragment, time, /*may_wait=*/true,
                                              &direction, keep, CountWaiting{this})) {
      return;
    }
    Count(direction, sighting, std::nullopt, &packet, nullptr);
  }

  NewDigests Digests() const override { return needs_packets_ ? nullptr : Digested::For(tunnels_); }

  int64_t AddRun(const PacketRun& run) override {
    CatchUp();
    return Digested::InStages(
        run, [this](const DetailedPacket& packet) { open_.PrefetchSlot(packet.hash); },
        [this](const DetailedPacket& packet) { PrefetchFlow(packet, open_, details_.is_cic); },
        [this](const DetailedPacket& packet) {
          if (details_.is_cic) PrefetchCicCounts(packet, open_);
        },
        [this](DetailedPacket packet) {
          packet.sighting.file = file();
          CountQueued(packet);
        });
  }

  void Advance(int64_t time) override {
    CatchUp();
    Expire(time);
  }

  void CatchUp() override {
    while (queue_.size() > 0) CountOldestQueued();
  }

  bool CloseOne() override {
    if (fragments_.size() > 0) {
      fragments_.ForgetOldest(CountWaiting{this});
    } else if (!open_.empty()) {
      Close(open_.begin(), FlowEnd::kEndOfInput, 0);
    } else if (!ended_.empty()) {
      ended_.Erase(ended_.begin());
    } else {
      return false;
    }
    return true;
  }

  void EndInput() override { selector_.WarnOfUnusedRules(); }
  uint32_t GroupOf(int32_t file) const override { return selector_.GroupOf(file); }
  bool reads_payloads() const override { return names_.is_wanted(); }
  size_t finished() const override { return finished_.size(); }

  Status Emit(batch::RowWriter* writer) override {
    return batch::EmitFields(options_.fields, finished_, writer);
  }

  void Drop(size_t rows) override {
    for (; rows > 0; --rows) finished_.pop_front();
  }

  void Save(size_t dropped, std::string* state) const override {
    Saver save(state);
    save(open_, ended_, fragments_, selector_, names_, uint64_t{finished_.size() - dropped});
    for (size_t i = dropped; i < finished_.size(); ++i) {
      save(finished_[i].first);
      Flow::AllMembers(finished_[i].second, save);
    }
  }

  void Restore(Cursor* state) override {
    Restorer restore(state);
    uint64_t left = 0;
    restore(open_, ended_, fragments_, selector_, names_, left);
    for (; left > 0 && state->ok(); --left) {
      restore(finished_.emplace_back().first);
      Flow::AllMembers(finished_.back().second, restore);
    }
  }

 private:
  using Table = RecencyMap<FlowKey, OpenFlow>;
  using Entry = Table::Entry;
  using Digested = FlowDigests<DetailedSighting, DetailsOf, Table>;
  using Waiting = std::pair<DetailedSighting, PacketExcerpts>;

  struct CountWaiting {
    void operator()(Direction direction, const Waiting& waiting) const {
      tracker->Count(direction, waiting.first, std::nullopt, nullptr, &waiting.second);
    }
    DetailedTracker* tracker;
  };

  void Queue(const Packet& packet, int64_t time) {
    if (queue_.is_full()) CountOldestQueued();
    auto& added = queue_.Push(open_);
    added.sighting = DetailsOf(packet, headers_, time);
    added.sighting.file = file();
    FindDirection(headers_, &added.direction);
    added.direction.key.set_group(0);
    if (const auto* const earlier = queue_.OfAge(2)) PrefetchFlow(*earlier, open_, details_.is_cic);
    if (details_.is_cic && queue_.size() > 5) PrefetchCicCounts(*queue_.OfAge(5), open_);
  }

  void CountOldestQueued() { CountQueued(queue_.Pop(open_)); }

  void CountQueued(DetailedPacket& packet) {
    Expire(packet.sighting.time);
    Count(packet.direction, packet.sighting, packet.hash, nullptr, &excerpts_);
  }

  void Expire(int64_t time) {
    fragments_.Expire(time, CountWaiting{this});
    while (!ended_.empty() &&
           Since(ended_.begin()->second.last, time) >= options_.idle_timeout_ns) {
      ended_.Erase(ended_.begin());
    }
    while (!open_.empty()) {
      const int64_t last = open_.begin()->second.flow.arrivals.last;
      const bool is_idle = Distance(last, time) >= options_.idle_timeout_ns;
      // CICFlowMeter waits for the next packet, but by now that could only start another flow.
      if (!is_idle && !(details_.is_cic && IsOverdue(std::min(last, time), std::max(last, time))))
        return;
      // After a step back in time, flows from the future must not hide the idle ones behind them.
      if (last > time) return open_.Touch(open_.begin());
      Close(open_.begin(), is_idle ? FlowEnd::kIdle : FlowEnd::kActive, time);
    }
  }

  const PacketExcerpts& Cut(const Packet& packet) {
    const auto cut = [&](Excerpt& excerpt, std::string* bytes) -> size_t {
      bytes->resize(excerpt.length());
      return bytes->empty() ? 0 : excerpt.Cut(packet, reinterpret_cast<uint8_t*>(bytes->data()));
    };
    excerpts_.length = static_cast<int32_t>(cut(options_.first_bytes, &excerpts_.bytes));
    cut(first_headers_, &excerpts_.headers);
    return excerpts_;
  }

  // Takes the packet that headers_ describes, or else the excerpts of a fragment that has waited.
  void Count(Direction& direction, const DetailedSighting& sighting, std::optional<uint32_t> hash,
             const Packet* packet, const PacketExcerpts* excerpts) {
    FlowKey& key = direction.key;
    // Writing to a key that is about to be compared in wider pieces would stall the processor.
    if (details_.is_cic && (key.outer_vlan_id != 0 || key.vlan_id != 0)) {
      key.outer_vlan_id = key.vlan_id = 0;
      hash.reset();
    }
    if (!selector_.Holds(key, sighting.file) || !ShardOwns(shard_, key)) {
      return selector_.PassOver(key, sighting.time);
    }
    const auto side = static_cast<uint8_t>(direction.side & 1U);
    if (const uint32_t group = selector_.GroupOf(sighting.file); group != 0) {
      key.set_group(group);
      hash.reset();
    }
    const Entry entry = FlowFor(key, hash ? *hash : Table::Hash(key), side, sighting);
    if (entry == open_.end()) return;
    OpenFlow& open = entry->second;
    Flow& flow = open.flow;
    if (flow.icmp_type < 0) {
      flow.icmp_type = sighting.icmp_type;
      flow.icmp_code = sighting.icmp_code;
    }
    if (details_.is_cic) {
      open.closing.AddAsCic(sighting, side, /*is_first=*/flow.arrivals.first > flow.arrivals.last);
      if (open.is_delivered == 0)
        (*flow.cic).Add(sighting, flow.SideOf(side), key.protocol == kTcp);
    } else {
      CountOnSide(sighting, side, &flow);
      if (details_.tcp_end) open.closing.Add(sighting, side);
    }
    const FirstPacket first{Arrive(sighting.time, &flow.arrivals), sighting.size, side};
    if (open.is_delivered == 0) {
      if (KeepIfAmongFirst(first, options_.first_packets, &flow)) {
        KeepExcerpts(packet != nullptr ? Cut(*packet) : *excerpts, &flow);
      }
      if (packet != nullptr && names_.is_wanted()) {
        names_.Read(*packet, headers_, direction, &open.searches, &flow);
      }
      if (details_.emit_after > 0 && ++open.counted == details_.emit_after)
        Deliver(entry, FlowEnd::kEarly);
    }
    if (details_.tcp_end && open.closing.is_closed()) Close(entry, FlowEnd::kClosed, sighting.time);
  }

  void KeepExcerpts(const PacketExcerpts& excerpts, Flow* flow) const {
    flow->first_bytes += excerpts.bytes;
    if (!excerpts.headers.empty()) (*flow->excerpts).headers += excerpts.headers;
    if (details_.first_lengths) (*flow->excerpts).lengths.push_back(excerpts.length);
  }

  // CICFlowMeter's test of its timeout, which is in microseconds and excludes the limit.
  bool IsOverdue(int64_t since, int64_t time) const {
    return Since(Microseconds(since), Microseconds(time)) > options_.active_timeout_ns / 1000;
  }

  // Why a packet of an open flow's key cannot join it.
  std::optional<FlowEnd> EndBefore(const OpenFlow& open, const DetailedSighting& packet) const {
    const Flow& flow = open.flow;
    if (IsIdleAt(flow.arrivals, packet.time, options_.idle_timeout_ns)) return FlowEnd::kIdle;
    if (details_.is_cic) {
      if (packet.has(kSynFlag) && open.closing.is_closed()) return FlowEnd::kClosed;
      if (IsOverdue(open.start, packet.time)) return FlowEnd::kActive;
      const bool is_other_icmp = std::min(packet.icmp_type, flow.icmp_type) >= 0 &&
                                 packet.icmp_type != flow.icmp_type &&
                                 packet.icmp_code != flow.icmp_code;
      return is_other_icmp ? std::optional(FlowEnd::kClosed) : std::nullopt;
    }
    // The last ACK has not been captured.
    if (packet.opens() && open.closing.has_both_fins()) return FlowEnd::kClosed;
    if (Since(flow.arrivals.first, packet.time) >= options_.active_timeout_ns)
      return FlowEnd::kActive;
    return std::nullopt;
  }

  // The open flow that a packet belongs to, new if need be. None for a straggler.
  Entry FlowFor(const FlowKey& key, uint32_t hash, uint8_t side, const DetailedSighting& packet) {
    if (const Entry entry = open_.Find(key, hash); entry != open_.end()) {
      const std::optional<FlowEnd> end = EndBefore(entry->second, packet);
      if (!end) {
        open_.Touch(entry);
        return entry;
      }
      Close(entry, *end, packet.time);
    }
    std::optional<EndedFlow> before;
    if (const auto ended = ended_.Find(key); ended != ended_.end()) {
      const bool is_recent = Distance(ended->second.last, packet.time) < options_.idle_timeout_ns;
      if (is_recent && details_.tcp_end && !packet.opens()) {
        ended->second.last = std::max(ended->second.last, packet.time);
        ended_.Touch(ended);
        if (reporter() != nullptr) reporter()->CountUndecoded("TCP after the end of its flow");
        return open_.end();
      }
      if (is_recent && details_.is_cic && Continues(ended->second, key, packet))
        before = ended->second;
      ended_.Erase(ended);
    }
    return Open(key, side, packet, before);
  }

  bool Continues(const EndedFlow& before, const FlowKey& key, const Sighting& packet) const {
    if (key.protocol == kUdp) return !IsOverdue(before.last, packet.time);
    return before.is_closed == 0 || !packet.has(kSynFlag);
  }

  Entry Open(const FlowKey& key, uint8_t side, const DetailedSighting& packet,
             const std::optional<EndedFlow>& before) {
    if (open_.size() >= options_.max_flows) Close(open_.begin(), FlowEnd::kEvicted, packet.time);
    const Entry entry = open_.Use(key);
    OpenFlow& open = entry->second;
    Flow& flow = open.flow;
    open.start = packet.time;
    open.chain_start = before ? before->chain_start : packet.time;
    flow.file = packet.file;
    flow.label = selector_.LabelOf(key, packet.time, packet.file);
    vlans_.Opened(key, side, reporter());
    if (details_.is_cic) {
      const bool answers = packet.has(kSynFlag) && packet.has(kAckFlag);
      flow.source = before ? before->source : side ^ (answers ? 1U : 0U);
      (*flow.cic).chain_start = Microseconds(open.chain_start);
    }
    return entry;
  }

  void Deliver(Entry entry, FlowEnd end) {
    OpenFlow& open = entry->second;
    if (std::exchange(open.is_delivered, 1) != 0) return;
    names_.Forget(entry->first, open.searches);
    open.flow.end = end;
    finished_.emplace_back(entry->first, std::move(open.flow));
  }

  void Close(Entry entry, FlowEnd end, int64_t time) {
    const auto& [key, open] = *entry;
    const int64_t last = open.flow.arrivals.last;
    const bool may_continue =
        key.protocol == kTcp || (key.protocol == kUdp && !IsOverdue(last, time));
    if (details_.is_cic ? end == FlowEnd::kActive && may_continue : end == FlowEnd::kClosed) {
      if (ended_.size() >= options_.max_flows) ended_.Erase(ended_.begin());
      ended_.Use(key)->second = {last, open.chain_start, open.flow.source,
                                 open.closing.is_closed() ? 1U : 0U};
    }
    Deliver(entry, end);
    open_.Erase(entry);
  }

  FlowOptions options_;
  const DetailOptions& details_;
  Excerpt first_headers_;
  Tunnels tunnels_;
  engine::Shard shard_;
  Headers headers_;
  PacketExcerpts excerpts_;
  VlanWatch vlans_;

  Selector selector_;
  NameReader names_;
  // Whether counting looks at a packet's bytes, so that it cannot be put off.
  const bool needs_packets_;
  PacketQueue<DetailedSighting> queue_;
  Table open_;
  RecencyMap<FlowKey, EndedFlow> ended_;
  FragmentJoiner<Waiting> fragments_;
  FinishedFlows finished_;
};

}  // namespace

std::unique_ptr<Tracker> NewDetailedTracker(const FlowOptions& options,
                                            const DetailOptions& details, Tunnels tunnels,
                                            const engine::SourceContext& context) {
  return std::make_unique<DetailedTracker>(options, details, tunnels, context);
}

}  // namespace tfext::capture
