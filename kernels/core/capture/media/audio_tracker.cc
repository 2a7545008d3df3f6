#include "kernels/core/capture/media/audio_tracker.h"

#include <deque>
#include <utility>

#include "kernels/core/capture/media/reassembler.h"
#include "kernels/core/capture/media/rtp_stream.h"
#include "kernels/core/capture/timeline/archive.h"

namespace tfext::capture {
namespace {

constexpr int32_t kRawIpLink = 101;

// The time that has passed in a capture. It never runs backwards, even where the capture's does.
struct Stopwatch {
  // A packet has this time.
  void Set(int64_t time) {
    constexpr uint64_t kMaxDisorderNs = 1000000000;
    if (time == 0) return;  // It has none.
    if (latest == 0 || Since(time, latest) > kMaxDisorderNs) {
      latest = time;
      at_latest = now;
    }
    at_latest = Later(at_latest, Since(latest, time));
    latest = std::max(latest, time);
    Guess(time);
  }

  // A silent stream seems to have reached this time. Its next packet may still be older.
  void Guess(int64_t time) { now = std::max(now, Later(at_latest, Since(latest, time))); }

  int64_t now = 0;
  int64_t latest = 0;
  int64_t at_latest = 0;
};

struct OpenStream {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.stream, self.number, self.last_heard);
  }

  RtpStream stream;
  int64_t number = 0;
  int64_t last_heard = 0;
};

// At `due`, the stream's audio up to `position` has waited long enough.
struct Alarm {
  int64_t due;
  int64_t position;
  int64_t stream_number;
  uint64_t rate;
  StreamKey key;
};

class AudioTracker : public Tracker {
 public:
  AudioTracker(AudioOptions options, Tunnels tunnels, engine::Shard shard, Reporter* reporter)
      : options_(std::move(options)), tunnels_(tunnels), shard_(shard), reporter_(reporter) {}

  void Add(const Packet& packet, int64_t time) override {
    clock_.Set(time);
    Expire();
    Dispatch(packet, time, kMaxTunnelDepth);
  }

  void Advance(int64_t time) override {
    clock_.Guess(time);
    Expire();
  }

  bool CloseOne() override {
    if (!open_.empty()) {
      CloseOldest();
      return true;
    }
    // The next timeline starts from nothing. Only the dealing to shards goes on.
    alarms_.clear();
    finder_ = {};
    signalling_ = {};
    fragments_ = {};
    clock_ = {};
    return false;
  }

  size_t finished() const override { return rows_.size(); }

  Status Emit(batch::RowWriter* writer) const override {
    return batch::EmitFields(options_.fields, rows_, writer);
  }

  void Drop(size_t rows) override {
    for (; rows > 0; --rows) rows_.pop_front();
  }

  void Save(size_t dropped, std::string* state) const override {
    Saver save(state);
    save(open_, alarms_, finder_, signalling_, fragments_, clock_, streams_);
    save.AllFrom(dropped, rows_);
  }

  void Restore(Cursor* state) override {
    Restorer{state}(open_, alarms_, finder_, signalling_, fragments_, clock_, streams_, rows_);
  }

 private:
  using Table = RecencyMap<StreamKey, OpenStream>;

  RtpStream::Context ContextOf(Table::Entry entry) {
    return {entry->first, options_.track, &rows_, reporter_};
  }

  void Dispatch(const Packet& packet, int64_t time, int reassemblies_left) {
    Headers headers;
    Decode(packet, tunnels_, &headers);
    NoteUndecoded(headers);
    if (headers.fragment) {
      if (reassemblies_left == 0) return;
      const std::string whole = fragments_.Add(packet, headers.fragment, time);
      if (!whole.empty()) Dispatch({{}, whole, 0, kRawIpLink}, time, reassemblies_left - 1);
      return;
    }
    if (headers.status != PacketStatus::kOk) return;
    if (headers.protocol != kTcp && headers.protocol != kUdp) return;
    const Route route = {Endpoint{headers.src_ip, static_cast<uint64_t>(headers.src_port)},
                         Endpoint{headers.dst_ip, static_cast<uint64_t>(headers.dst_port)}};
    const auto payload = packet.data.substr(headers.payload_offset, headers.payload_length);
    if (headers.protocol == kTcp) {
      signalling_.AddSegment(route, static_cast<uint32_t>(headers.tcp_seq), payload);
    } else if (const auto rtp = ParseRtp(payload, headers.payload_is_cut)) {
      const StreamKey key{route, rtp->ssrc};
      if (const auto entry = open_.Find(key); entry != open_.end()) return Play(entry, *rtp, time);
      const bool proven = finder_.Add(key, {std::string(payload), headers.payload_is_cut, time});
      if (proven || MediaFor(key) != nullptr) Open(key);
    } else {
      signalling_.AddDatagram(payload);
    }
  }

  // The receiver's numbers hold. Behind a NAT only the sender's SDP may have the true address.
  const Media* MediaFor(const StreamKey& key) {
    const Media* const receivers = signalling_.Find(key.route[1]);
    return receivers != nullptr ? receivers : signalling_.Find(key.route[0]);
  }

  void Open(const StreamKey& key) {
    if (open_.size() >= options_.max_streams) {
      if (!std::exchange(has_evicted_, true)) {
        reporter_->Warn(
            Cat("more than max_streams=", options_.max_streams, " RTP streams are open, so some",
                " end early and go on as new ones, first ", NameOf(open_.begin()->first)));
      }
      CloseOldest();
    }
    const auto entry = open_.Use(key);
    entry->second.number = streams_++;
    entry->second.last_heard = clock_.now;
    for (const HeldPacket& held : finder_.Take(key)) {
      if (const auto rtp = ParseRtp(held.bytes, held.is_cut != 0)) Play(entry, *rtp, held.time);
    }
  }

  void Play(Table::Entry entry, const RtpPacket& packet, int64_t time) {
    open_.Touch(entry);
    auto& [stream, number, last_heard] = entry->second;
    last_heard = clock_.now;
    // Looking an SDP up keeps it alive, and all shards have to agree on that.
    const Media* const media = MediaFor(entry->first);
    if (!shard_.Owns(number)) return;
    if (media != nullptr) stream.Describe(*media);
    stream.Add(packet, time, options_.formats, ContextOf(entry));
    if (options_.track.chunk_ms == 0) return;
    // Where the clock stands still, the tracks release by themselves.
    constexpr size_t kMaxAlarms = size_t{1} << 20U;
    if (alarms_.size() == kMaxAlarms) alarms_.pop_front();
    alarms_.push_back({Later(clock_.now, options_.track.reorder_ms * 1000000), stream.track().end(),
                       number, stream.track().rate(), entry->first});
    Expire();
  }

  void Expire() {
    for (; !alarms_.empty() && alarms_.front().due <= clock_.now; alarms_.pop_front()) {
      const Alarm& alarm = alarms_.front();
      const auto entry = open_.Find(alarm.key);
      if (entry == open_.end() || entry->second.number != alarm.stream_number) continue;
      RtpStream& stream = entry->second.stream;
      if (stream.track().rate() != alarm.rate) continue;
      stream.Release(std::min(alarm.position, stream.track().end()), ContextOf(entry));
    }
    while (!open_.empty() &&
           Since(open_.begin()->second.last_heard, clock_.now) > options_.idle_timeout_ns) {
      CloseOldest();
    }
  }

  void CloseOldest() {
    open_.begin()->second.stream.Close(ContextOf(open_.begin()));
    open_.Erase(open_.begin());
  }

  AudioOptions options_;
  Tunnels tunnels_;
  engine::Shard shard_;
  Reporter* reporter_;

  Table open_;
  std::deque<Alarm> alarms_;
  StreamFinder finder_;
  Signalling signalling_;
  Reassembler fragments_;
  Stopwatch clock_;
  int64_t streams_ = 0;
  std::deque<AudioRow> rows_;

  bool has_evicted_ = false;
};

}  // namespace

std::unique_ptr<Tracker> NewAudioTracker(const AudioOptions& options, Tunnels tunnels,
                                         engine::Shard shard, Reporter* reporter) {
  return std::make_unique<AudioTracker>(options, tunnels, shard, reporter);
}

}  // namespace tfext::capture
