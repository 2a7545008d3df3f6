#include "kernels/core/capture/media/video_player.h"

#include <algorithm>

#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

// H.264 holds back no more than 16 frames for display.
constexpr uint64_t kMaxDelay = 64;
constexpr uint64_t kMaxHistoryBytes = uint64_t{32} << 20U;

}  // namespace

void VideoPlayer::Open(const Ffmpeg& ffmpeg) {
  decoder_ =
      std::make_shared<Decoder>(ffmpeg, codec_, Decoder::Settings{{"max_pixels", Cat(kMaxPixels)}});
  sent_ = count_ - history_.size();
  if (has_forgotten_ == 0) return;
  is_tainted_ = 1;
  for (auto& entry : waiting_) entry.second.is_complete = 0;
}

void VideoPlayer::Add(QueuedFrame frame, const Ffmpeg& ffmpeg) {
  codec_ = frame.facts.head.codec;
  if (decoder_ == nullptr) Open(ffmpeg);
  const bool is_key = frame.facts.is_key != 0 && frame.facts.is_complete != 0;
  if (is_key) is_tainted_ = has_forgotten_ = 0;
  if (is_tainted_ != 0) frame.facts.is_complete = 0;
  if (history_bytes_ > kMaxHistoryBytes) ForgetHistory();
  history_bytes_ += frame.data.size();
  history_.push_back({std::move(frame.data), is_key});
  waiting_[count_++] = std::move(frame.facts);
  if (is_key) TrimHistory();
}

// Keeps the keyframe before the new one, since frames on either side of a recovery point may refer
// to it, and one more for frames that still wait.
void VideoPlayer::TrimHistory() {
  const uint64_t first = count_ - history_.size();
  const uint64_t needed = std::min({waiting_.begin()->first, count_ - 2, sent_});
  size_t keep = 0;
  for (size_t i = 0; i + 1 < history_.size() && first + i <= needed; ++i) {
    if (history_[i].is_key != 0) keep = i;
  }
  for (; keep > 0; --keep) {
    history_bytes_ -= history_.front().data.size();
    history_.pop_front();
  }
}

void VideoPlayer::ForgetHistory() {
  if (decoder_ == nullptr || sent_ != count_) return;
  history_.clear();
  history_bytes_ = 0;
  has_forgotten_ = 1;
}

std::optional<VideoPlayer::Shown> VideoPlayer::Next(const Ffmpeg& ffmpeg) {
  if (decoder_ == nullptr) Open(ffmpeg);
  while (true) {
    if (Decoder::Frame frame = decoder_->Receive()) {
      // After a restore, some have been shown before.
      auto node = waiting_.extract(static_cast<uint64_t>(frame->pts));
      if (node.empty()) continue;
      return Shown{std::move(node.mapped()),
                   {std::move(frame), static_cast<int>(decoder_->Setting("colorspace")),
                    static_cast<int>(decoder_->Setting("color_range")),
                    static_cast<int>(decoder_->Setting("chroma_sample_location"))}};
    }
    if (sent_ != count_) {
      decoder_->Send(history_[history_.size() - (count_ - sent_)].data,
                     static_cast<int64_t>(sent_));
      ++sent_;
    } else if (is_ending_ != 0 && !std::exchange(is_drained_, true)) {
      decoder_->Drain();
    } else {
      return std::nullopt;
    }
  }
}

std::optional<FrameFacts> VideoPlayer::TakeUnshown() {
  if (waiting_.empty() || (!is_drained_ && count_ - waiting_.begin()->first <= kMaxDelay)) {
    return std::nullopt;
  }
  return std::move(waiting_.extract(waiting_.begin()).mapped());
}

bool VideoPlayer::Keeps(int64_t time, double fps) {
  if (slots_ == 0) first_time_ = time;
  // A timestamp is rounded to a tick, which must not push a frame into the fraction before.
  constexpr double kTickNs = 1e9 / 90000;
  const auto slot =
      static_cast<uint64_t>((static_cast<double>(Since(first_time_, time)) + kTickNs) * fps / 1e9);
  if (slot < slots_) return false;
  slots_ = slot + 1;
  return true;
}

}  // namespace tfext::capture
