#include "kernels/core/capture/media/audio_tracker.h"

#include <deque>
#include <map>
#include <utility>

#include "kernels/core/capture/media/audio_stream.h"
#include "kernels/core/capture/media/rtp_tracker.h"

namespace tfext::capture {
namespace {

// At `due`, the stream's audio up to `position` has waited long enough.
struct Alarm {
  int64_t due;
  int64_t position;
  int64_t stream_number;
  uint64_t rate;
  StreamKey key;
};

class AudioTracker final : public RtpTracker<AudioStream> {
 public:
  AudioTracker(const AudioOptions& options, Tunnels tunnels, engine::Shard shard,
               Reporter* reporter)
      : RtpTracker(options.media, tunnels, reporter),
        track_options_{options.chunk_ms, options.media.reorder_ms, options.media.max_gap_ms,
                       options.per_call || options.sample_rate != 0, options.per_call},
        mix_options_{options.chunk_ms, options.media.max_gap_ms, options.sample_rate,
                     options.per_call},
        fields_(options.fields),
        shard_(shard) {}

  bool CloseOne() override {
    if (RtpTracker::CloseOne()) return true;
    alarms_.clear();
    return false;
  }

  size_t finished() const override { return rows_.size(); }

  Status Emit(batch::RowWriter* writer) override {
    return batch::EmitFields(fields_, rows_, writer);
  }

  void Drop(size_t rows) override {
    for (; rows > 0; --rows) rows_.pop_front();
  }

  void Save(size_t dropped, std::string* state) const override {
    Saver save = SaverOf(state);
    save(open_, alarms_);
    SharedMembers(*this, save);
    save.AllFrom(dropped, rows_);
    save(conversations_, calls_);
  }

  void Restore(Cursor* state) override {
    Restorer restore = RestorerOf(state);
    restore(open_, alarms_);
    SharedMembers(*this, restore);
    restore(rows_);
    restore.Since(2, conversations_, calls_);
    restore.Require(state->ok() && IsSound());
  }

 private:
  bool IsSound() {
    bool is_sound = calls_ >= 0 && calls_ < INT64_MAX / 2;
    std::map<const Conversation*, uint64_t> streams;
    open_.ForEach([&](const auto& pair) {
      const AudioStream& stream = pair.second.stream;
      is_sound &= stream.track().IsSound(track_options_);
      if (!track_options_.is_mixed) return;
      const auto entry = conversations_.Find(stream.seat.conversation);
      is_sound &=
          entry != conversations_.end() && (mix_options_.is_stereo || stream.seat.channel == 0);
      if (is_sound) ++streams[&entry->second];
    });
    conversations_.ForEach([&](const auto& pair) {
      const Conversation& conversation = pair.second;
      is_sound &= conversation.open_streams == streams[&conversation] &&
                  conversation.mix.IsSound(mix_options_);
    });
    return is_sound;
  }

  Conversation* ConversationOf(Entry entry) {
    if (!track_options_.is_mixed) return nullptr;
    return &conversations_.Find(entry->second.stream.seat.conversation)->second;
  }

  // Calls act(stream, context), and then releases what the stream's conversation has ready.
  template <typename Act>
  void With(Entry entry, const Act& act) {
    const StreamContext context = ContextOf(entry);
    Conversation* const conversation = ConversationOf(entry);
    act(entry->second.stream,
        AudioStream::Context{context, track_options_, conversation, entry->second.number, &rows_});
    if (conversation != nullptr) conversation->Release(mix_options_, &resampler_, context, &rows_);
  }

  void OnOpen(Entry entry, uint8_t /*payload_type*/) override {
    const Route& route = entry->first.route;
    const Media& media = entry->second.media;
    AudioStream& stream = entry->second.stream;
    stream.keys_serial = switchboard_.serial();
    if (!track_options_.is_mixed) return;
    const bool has_sip = !media.call.id.empty() && media.side != kUnknownSide;
    StreamKey key{{}, static_cast<uint64_t>(entry->second.number)};
    if (mix_options_.is_stereo) {
      key = has_sip ? StreamKey{{}, CallNumber(media.call.id)} : StreamKey{EitherWay(route), 0};
    }
    Conversation& conversation = conversations_.Use(key)->second;
    if (conversation.open_streams++ == 0) {
      conversation.number = calls_++;
      conversation.first_route = route;
    }
    const bool is_second = has_sip ? media.side == 1 : route != conversation.first_route;
    stream.seat = {key, mix_options_.is_stereo && is_second ? 1U : 0U};
  }

  bool Owns(Entry entry) override {
    if (shard_.count == 1) return true;
    const Conversation* const conversation = ConversationOf(entry);
    return shard_.Owns(conversation != nullptr ? conversation->number : entry->second.number);
  }

  void TakeSignalledKeys(OpenStream* open) {
    SipDialogs& dialogs = switchboard_.dialogs();
    if (dialogs.latest_key() <= open->stream.keys_serial) return;
    const uint64_t since = std::exchange(open->stream.keys_serial, dialogs.latest_key());
    open->stream.track().AddKeys(dialogs.KeysSince(since, open->media));
  }

  void OnPacket(Entry entry, const RtpPacket& packet, int64_t time) override {
    TakeSignalledKeys(&entry->second);
    With(entry,
         [&](AudioStream& stream, const auto& context) { stream.Add(packet, time, context); });
    if (track_options_.chunk_ms == 0) return;
    // Where the clock stands still, the tracks release by themselves.
    constexpr size_t kMaxAlarms = size_t{1} << 20U;
    if (alarms_.size() >= kMaxAlarms) alarms_.pop_front();
    const AudioTrack& track = entry->second.stream.track();
    alarms_.push_back({Later(clock_.now, track_options_.reorder_ms * 1000000), track.end(),
                       entry->second.number, track.rate(), entry->first});
    OnTime();
  }

  void OnTime() override {
    for (; !alarms_.empty() && alarms_.front().due <= clock_.now; alarms_.pop_front()) {
      const Alarm& alarm = alarms_.front();
      const Entry entry = open_.Find(alarm.key);
      if (entry == open_.end() || entry->second.number != alarm.stream_number) continue;
      With(entry, [&](AudioStream& stream, const auto& context) {
        if (stream.track().rate() != alarm.rate) return;
        stream.Release(std::min(alarm.position, stream.track().end()), context);
      });
    }
  }

  void OnClose(Entry entry) override {
    TakeSignalledKeys(&entry->second);
    With(entry, [](AudioStream& stream, const AudioStream::Context& context) {
      stream.Close(context);
      if (context.conversation != nullptr)
        context.conversation->EndStream(context.number, stream.counts());
    });
    const Conversation* const conversation = ConversationOf(entry);
    if (conversation != nullptr && conversation->open_streams == 0) {
      conversations_.Erase(conversations_.Find(entry->second.stream.seat.conversation));
    }
  }

  const TrackOptions track_options_;
  const MixOptions mix_options_;
  const std::vector<AudioField> fields_;
  const engine::Shard shard_;
  Resampler resampler_{&codecs_};

  RecyclingDeque<Alarm> alarms_;
  RecyclingDeque<AudioRow> rows_;
  // By the hash of the Call-ID, or the pair of ports, or for a single stream its number.
  RecencyMap<StreamKey, Conversation> conversations_;
  int64_t calls_ = 0;
};

}  // namespace

std::unique_ptr<Tracker> NewAudioTracker(const AudioOptions& options, Tunnels tunnels,
                                         engine::Shard shard, Reporter* reporter) {
  return std::make_unique<AudioTracker>(options, tunnels, shard, reporter);
}

}  // namespace tfext::capture
