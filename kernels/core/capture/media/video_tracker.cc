#include "kernels/core/capture/media/video_tracker.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/core/capture/media/rtp_tracker.h"
#include "kernels/core/capture/media/stream_fields.h"
#include "kernels/core/capture/media/video_player.h"

namespace tfext::capture {
namespace {

// Of all streams together: packets that wait, and frames that are kept for a restore.
constexpr uint64_t kMaxHeldBytes = uint64_t{256} << 20U;
constexpr uint64_t kCheckIntervalNs = 20000000;
constexpr uint64_t kCheckIntervalBytes = uint64_t{8} << 20U;

struct DealtStream {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.video, self.turn);
  }

  VideoStream video;
  // Among the streams of video. A call's streams alternate between audio and video, so dealing all
  // of them would leave some shards nothing.
  int64_t turn = 0;
};

class VideoTracker final : public RtpTracker<DealtStream> {
 public:
  VideoTracker(const VideoOptions& options, Tunnels tunnels, engine::Shard shard,
               Reporter* reporter, Workers workers)
      : RtpTracker(options.media, tunnels, reporter),
        options_(options),
        shard_(shard),
        workers_(std::move(workers)) {}

  // Nobody waits for a packet that has not come, so no frame is kept back.
  void Advance(int64_t time) override {
    RtpTracker::Advance(time);
    Play(&rows_);
  }

  bool CloseOne() override {
    const size_t before = rows_.size();
    Play(&rows_);
    return rows_.size() > before || RtpTracker::CloseOne();
  }

  size_t finished() const override { return rows_.size(); }

  // Meanwhile, another thread decodes the next frame. That changes when rows are ready, and never
  // their order.
  Status Emit(batch::RowWriter* writer) override {
    const bool looks_ahead = options_.decode && !queue_.empty() && rows_.size() == writer->rows();
    Status status;
    std::deque<VideoRow> next;
    ParallelFor(workers_, looks_ahead ? 2 : 1, [&](size_t task) {
      if (looks_ahead && task == 0) return Play(&next);
      for (const VideoField& field : options_.fields) {
        if (status.ok()) status = field.emit ? field.emit(rows_, writer) : EmitFrames(writer);
      }
    });
    for (VideoRow& row : next) rows_.push_back(std::move(row));
    return status;
  }

  void Drop(size_t rows) override {
    for (; rows > 0; --rows) rows_.pop_front();
  }

  void Save(size_t dropped, std::string* state) const override {
    Saver save = SaverOf(state);
    save(open_, queue_, players_, counters_);
    SharedMembers(*this, save);
    std::deque<VideoRow> rows(rows_.begin() + static_cast<ptrdiff_t>(dropped), rows_.end());
    for (VideoRow& row : rows) {
      if (row.picture.frame == nullptr) continue;
      row.data.resize(BytesOf(row));
      if (!Paint(row, reinterpret_cast<uint8_t*>(row.data.data())).ok()) row.is_complete = 0;
    }
    save(rows);
  }

  void Restore(Cursor* state) override {
    Restorer restore = RestorerOf(state);
    restore(open_, queue_, players_, counters_);
    SharedMembers(*this, restore);
    restore(rows_);
    restore.Require(counters_.turns >= 0 && counters_.turns < INT64_MAX / 2 &&
                    (options_.decode || players_.empty()));
    for (const VideoRow& row : rows_) {
      const bool is_sized = options_.height == 0
                                ? row.height > 0 && row.width > 0
                                : row.height == options_.height && row.width == options_.width;
      restore.Require(!options_.decode || (is_sized && row.data.size() == BytesOf(row)));
    }
  }

 private:
  struct Counters {
    int64_t turns;
    int64_t last_check;
    uint64_t bytes_since_check;
    // The stream whose player may have more to show.
    int64_t playing;
  };

  static size_t BytesOf(const VideoRow& row) { return size_t{3} * row.height * row.width; }

  Status Paint(const VideoRow& row, uint8_t* rgb) const {
    if (row.picture.frame == nullptr) {
      std::copy(row.data.begin(), row.data.end(), rgb);
      return {};
    }
    return scaler_.Convert(*ffmpeg_, row.picture, row.height, row.width, rgb);
  }

  // The frames of a batch have one size.
  Status EmitFrames(batch::RowWriter* writer) const {
    Status status;
    TFEXT_RETURN_IF_ERROR(writer->AddArrays<uint8_t>({rows_[0].height, rows_[0].width, 3},
                                                     [&](size_t row, uint8_t* rgb) {
                                                       if (status.ok())
                                                         status = Paint(rows_[row], rgb);
                                                     }));
    return status;
  }

  template <typename Act>
  void With(Entry entry, const Act& act) {
    const StreamContext context = ContextOf(entry);
    act(entry->second.stream.video, VideoStream::Context{context, entry->second.number, &queue_});
  }

  void OnOpen(Entry entry, uint8_t payload_type) override {
    const bool is_video = ContextOf(entry).FormatOf(payload_type).is_video();
    entry->second.stream.turn = is_video ? counters_.turns++ : 0;
  }

  bool Owns(Entry entry) override { return shard_.Owns(entry->second.stream.turn); }

  void OnPacket(Entry entry, const RtpPacket& packet, int64_t time) override {
    counters_.bytes_since_check += packet.payload.size();
    With(entry,
         [&](VideoStream& stream, const auto& context) { stream.Add(packet, time, context); });
    PlayIfManyWait();
  }

  void OnClose(Entry entry) override {
    With(entry, [](VideoStream& stream, const auto& context) { stream.Close(context); });
  }

  // Releases what silent streams hold, and keeps all of them within the limit.
  void OnTime() override {
    if (Distance(counters_.last_check, clock_.now) >= kCheckIntervalNs ||
        counters_.bytes_since_check >= kCheckIntervalBytes) {
      counters_.last_check = clock_.now;
      counters_.bytes_since_check = 0;
      const int64_t time = Later(clock_.latest, Since(clock_.at_latest, clock_.now));
      uint64_t bytes = 0;
      open_.ForEach([&](const auto& pair) {
        if (pair.second.stream.video.held_bytes() == 0) return;
        With(open_.Find(pair.first), [&](VideoStream& stream, const auto& context) {
          stream.Release(time, context);
          if (bytes + stream.held_bytes() > kMaxHeldBytes) stream.GiveUp(context);
          bytes += stream.held_bytes();
        });
      });
      for (auto& [number, player] : players_) {
        if (bytes + player.held_bytes() > kMaxHeldBytes) player.ForgetHistory();
        bytes += player.held_bytes();
      }
    }
    PlayIfManyWait();
  }

  // Some frames are kept back, so that Emit() has a next one to decode.
  void PlayIfManyWait() {
    constexpr size_t kKeptBack = 16;
    if (!options_.decode || queue_.size() > kKeptBack) Play(&rows_);
  }

  // Works until there is one more row. Decoded frames are large, so the others wait as they are.
  void Play(std::deque<VideoRow>* rows) {
    for (const size_t before = rows->size(); rows->size() == before;) {
      if (Show(rows)) continue;
      if (queue_.empty()) return;
      QueuedFrame& frame = queue_.front();
      if (options_.decode) {
        if (!Feed(&frame)) continue;
      } else if (!frame.data.empty()) {
        FrameFacts& facts = frame.facts;
        rows->push_back({std::move(facts.head),
                         facts.time,
                         facts.is_key,
                         facts.is_complete,
                         0,
                         0,
                         std::move(frame.data),
                         {}});
      }
      queue_.pop_front();
    }
  }

  // False if the frame has to wait until the player of another codec has ended.
  bool Feed(QueuedFrame* frame) {
    counters_.playing = frame->stream;
    const auto player = players_.find(frame->stream);
    const bool is_end = frame->data.empty();
    if (player != players_.end() && (is_end || player->second.codec() != frame->facts.head.codec)) {
      player->second.End();
      return is_end;
    }
    if (is_end) return true;
    if (const std::string& obstacle = codecs_.Obstacle(frame->facts.head.codec);
        !obstacle.empty()) {
      Report(frame->facts, "they are in a codec " + obstacle);
    } else {
      players_[frame->stream].Add(std::move(*frame), *ffmpeg_);
    }
    return true;
  }

  // Takes a frame from the player that was last fed. False if it has none.
  bool Show(std::deque<VideoRow>* rows) {
    const auto entry = players_.find(counters_.playing);
    if (entry == players_.end()) return false;
    VideoPlayer& player = entry->second;
    std::optional<VideoPlayer::Shown> shown = player.Next(*ffmpeg_);
    if (!shown) {
      while (const auto facts = player.TakeUnshown()) {
        Report(*facts,
               "the decoder cannot show them: they are damaged or too large, or lack a keyframe or "
               "parameter sets");
      }
      if (player.is_ending()) players_.erase(entry);
      return false;
    }
    auto& [facts, picture] = *shown;
    if (options_.fps != 0 && !player.Keeps(facts.time, options_.fps)) return true;
    const bool is_scaled = options_.height != 0;
    rows->push_back({std::move(facts.head),
                     facts.time,
                     facts.is_key,
                     facts.is_complete,
                     is_scaled ? options_.height : picture.frame->height,
                     is_scaled ? options_.width : picture.frame->width,
                     {},
                     std::move(picture)});
    return true;
  }

  void Report(const FrameFacts& facts, const std::string& why) {
    const std::string_view name = FactsOf(facts.head.codec).name;
    if (reporter_->CountUndecoded(Cat("frames of ", name))) {
      reporter_->Warn(
          Cat(NameOf(facts.head.key), ": frames of ", name, " are left out, because ", why));
    }
  }

  const VideoOptions options_;
  const engine::Shard shard_;
  const Workers workers_;
  // The dataset has loaded it.
  const Ffmpeg* const ffmpeg_ = options_.decode ? codecs_.ffmpeg() : nullptr;
  mutable Scaler scaler_;

  std::deque<QueuedFrame> queue_;
  // By the stream's number.
  std::map<int64_t, VideoPlayer> players_;
  Counters counters_{};
  std::deque<VideoRow> rows_;
};

}  // namespace

std::vector<VideoField> VideoFields(const VideoOptions& options) {
  using F = VideoField;
  using Row = const VideoRow&;
  std::vector<F> fields = StreamFields<VideoField>();
  fields.push_back(F::Number<int64_t>("timestamp_ns", [](Row row) { return row.time; }));
  fields.push_back(F::Number<bool>("keyframe", [](Row row) { return row.is_key != 0; }));
  fields.push_back(F::Number<bool>("complete", [](Row row) { return row.is_complete != 0; }));
  const auto size = [](int32_t given) -> int64_t { return given != 0 ? given : batch::kAnySize; };
  const F frame{{"frame", batch::Type::kUint8, {size(options.height), size(options.width), 3}}, {}};
  fields.push_back(options.decode ? frame
                                  : F::Text("data", [](Row row) -> auto& { return row.data; }));
  return fields;
}

std::unique_ptr<Tracker> NewVideoTracker(const VideoOptions& options, Tunnels tunnels,
                                         engine::Shard shard, Reporter* reporter, Workers workers) {
  return std::make_unique<VideoTracker>(options, tunnels, shard, reporter, std::move(workers));
}

}  // namespace tfext::capture
