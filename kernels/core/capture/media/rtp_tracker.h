#ifndef KERNELS_CORE_CAPTURE_MEDIA_RTP_TRACKER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RTP_TRACKER_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "kernels/core/capture/media/protection.h"
#include "kernels/core/capture/media/stream_context.h"
#include "kernels/core/capture/media/stream_finder.h"
#include "kernels/core/capture/media/switchboard.h"
#include "kernels/core/capture/timeline/archive.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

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

// The base of the trackers of audio and video. It finds the RTP streams, keeps their descriptions
// up to date, decrypts them and ends them. A subclass keeps a `Stream` for each.
template <typename Stream>
class RtpTracker : public Tracker, private Switchboard::Receiver {
 public:
  void Add(const Packet& packet, int64_t time) final {
    clock_.Set(time);
    Expire();
    switchboard_.Add(packet, time);
  }

  void Advance(int64_t time) override {
    clock_.Guess(time);
    Expire();
  }

  bool CloseOne() override {
    switchboard_.Flush();
    if (!open_.empty()) {
      Close(open_.begin());
      return true;
    }
    // The next timeline starts from nothing. Only the dealing to shards goes on.
    switchboard_ = Switchboard(tunnels_, reporter_, this);
    finder_ = {};
    clock_ = {};
    return false;
  }

 protected:
  struct OpenStream {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.media, self.stream, self.number, self.last_heard);
      archive.Since(2, self.protection);
      archive.Require(self.number >= 0);
    }

    Media media;
    Stream stream;
    int64_t number = 0;
    int64_t last_heard = 0;
    Protection protection;
  };
  using Table = RecencyMap<StreamKey, OpenStream>;
  using Entry = typename Table::Entry;

  // The state of version 1 starts with a count, which is never this.
  static constexpr uint64_t kHasVersion = UINT64_MAX;
  static constexpr uint32_t kVersion = 2;

  RtpTracker(MediaOptions options, Tunnels tunnels, Reporter* reporter)
      : media_options_(std::move(options)),
        tunnels_(tunnels),
        reporter_(reporter),
        codecs_(media_options_.ffmpeg_folder),
        switchboard_(tunnels, reporter, this) {}

  // Every shard hears of every stream that opens and closes, and plays only those that it owns.
  virtual void OnOpen(Entry entry, uint8_t payload_type) = 0;
  virtual bool Owns(Entry entry) = 0;
  virtual void OnPacket(Entry entry, const RtpPacket& packet, int64_t time) = 0;
  virtual void OnClose(Entry entry) = 0;
  // Time has passed. No stream may be closed here.
  virtual void OnTime() = 0;

  StreamContext ContextOf(Entry entry) {
    return {entry->first, entry->second.media, media_options_, &codecs_, reporter_};
  }

  static Saver SaverOf(std::string* state) {
    Saver save(state);
    save(kHasVersion, kVersion);
    return save;
  }

  static Restorer RestorerOf(Cursor* state) {
    if (Cursor(*state).Read<uint64_t>() != kHasVersion) return Restorer(state);
    state->Read<uint64_t>();
    const auto version = state->Read<uint32_t>();
    Restorer restore(state, version);
    restore.Require(version == kVersion);
    return restore;
  }

  // What is saved behind open_.
  template <typename Self, typename Archive>
  static void SharedMembers(Self& self, Archive& archive) {
    archive(self.finder_, self.switchboard_, self.clock_, self.streams_);
    archive.Require(self.streams_ >= 0 && self.streams_ < INT64_MAX / 2);
  }

  const MediaOptions media_options_;
  const Tunnels tunnels_;
  Reporter* const reporter_;
  Codecs codecs_;

  Table open_;
  StreamFinder finder_;
  Switchboard switchboard_;
  Stopwatch clock_;
  int64_t streams_ = 0;

 private:
  void OnHeaders(const Headers& headers) final { NoteUndecoded(headers); }

  void OnArrival(const Arrival& arrival) final {
    const StreamKey& key = arrival.key;
    // Looking an SDP up keeps it alive, and all shards have to agree on that.
    const Directory::Ends ends = switchboard_.directory().Find(key.route, arrival.channel);
    Entry entry = open_.Find(key);
    if (entry != open_.end() && !StaysInItsCall(entry, ends)) {
      Close(entry);
      entry = open_.end();
    }
    const auto is_rtcp = [&](const Media& media) {
      return arrival.header.could_be_rtcp() &&
             FormatOf(arrival.header.payload_type, media.formats, media_options_.formats)
                 .name.empty();
    };
    if (entry != open_.end()) {
      if (!is_rtcp(entry->second.media))
        Receive(entry, arrival.bytes, arrival.is_cut, arrival.time);
      return;
    }

    Media media;
    ends.Describe(key.route, &media);
    if (is_rtcp(media)) return;
    // Impossible padding speaks against RTP, unless it could be encrypted.
    if (!ends && media_options_.srtp_keys.empty() && !ParseRtp(arrival.bytes, arrival.is_cut))
      return;
    const bool is_proven =
        finder_.Add(key, {std::string(arrival.bytes), arrival.is_cut, arrival.time});
    if (is_proven || ends) Open(key, std::move(media), arrival.header.payload_type);
  }

  // Brings the description up to date, unless the same ports and SSRC have begun another call.
  bool StaysInItsCall(Entry entry, const Directory::Ends& ends) {
    Media& media = entry->second.media;
    const auto is_newer = [&](const Media* end) {
      return end != nullptr && end->serial > media.serial;
    };
    if (!is_newer(ends.receiver) && !is_newer(ends.sender)) return true;
    Media latest;
    ends.Describe(entry->first.route, &latest);
    if (media.call.id.empty() || latest.call.id == media.call.id) {
      media = std::move(latest);
      return true;
    }
    // One end alone may be a server's port that many calls share.
    const bool do_both_agree = ends.receiver != nullptr && ends.sender != nullptr &&
                               ends.receiver->call.id == ends.sender->call.id;
    if (do_both_agree || Since(entry->second.last_heard, clock_.now) >= kPauseNs) return false;
    media.serial = latest.serial;
    return true;
  }

  void Open(const StreamKey& key, Media media, uint8_t payload_type) {
    if (open_.size() >= media_options_.max_streams) {
      if (!std::exchange(has_evicted_, true)) {
        reporter_->Warn(
            Cat("more than max_streams=", media_options_.max_streams,
                " RTP streams are open, so some end early and go on as new ones, first ",
                NameOf(open_.begin()->first)));
      }
      Close(open_.begin());
    }
    const Entry entry = open_.Use(key);
    entry->second.media = std::move(media);
    entry->second.number = streams_++;
    OnOpen(entry, payload_type);
    for (const HeldPacket& held : finder_.Take(key))
      Receive(entry, held.bytes, held.is_cut != 0, held.time);
  }

  Protection::Play PlayerOf(const Entry& entry) {
    return [this, &entry](const RtpPacket& packet, int64_t time) { OnPacket(entry, packet, time); };
  }

  void Receive(Entry entry, std::string_view bytes, bool is_cut, int64_t time) {
    open_.Touch(entry);
    OpenStream& open = entry->second;
    open.last_heard = clock_.now;
    const char* const handshake = switchboard_.HandshakeOn(entry->first.route, open.media.call);
    if (Owns(entry))
      open.protection.Add(bytes, is_cut, time, handshake, ContextOf(entry), PlayerOf(entry));
  }

  void Expire() {
    OnTime();
    while (!open_.empty() &&
           Since(open_.begin()->second.last_heard, clock_.now) > media_options_.idle_timeout_ns) {
      Close(open_.begin());
    }
  }

  void Close(Entry entry) {
    entry->second.protection.Flush(PlayerOf(entry));
    OnClose(entry);
    open_.Erase(entry);
  }

  bool has_evicted_ = false;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RTP_TRACKER_H_
