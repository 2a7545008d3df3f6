#include "kernels/core/capture/media/mix.h"

#include <algorithm>

#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr int64_t kBillion = 1000000000;
constexpr int64_t kMillion = 1000000;

}  // namespace

int64_t Mix::Track::TimeOf(int64_t position) const {
  return Later(start, static_cast<uint64_t>(__int128{position} * kBillion / rate));
}

int64_t Mix::CutTime() const { return Later(origin_, static_cast<uint64_t>(cut_ms_) * kMillion); }

int64_t Mix::PositionOf(int64_t time, uint32_t rate) const {
  const auto size =
      static_cast<int64_t>((__int128{Distance(origin_, time)} * rate + kBillion / 2) / kBillion);
  return time < origin_ ? -size : size;
}

bool Mix::Add(int64_t source, int channel, uint32_t rate, Clip clip) {
  const Track alone{source, clip.start_ns, 0, {}, rate, static_cast<uint8_t>(channel), 1};
  for (size_t i = 0; i < clip.dtmf.size(); ++i) {
    keys_.emplace_back(alone.TimeOf(clip.key_positions[i]), clip.dtmf[i]);
  }
  if (clip.length == 0) return true;
  highest_rate_ = std::max(highest_rate_, rate);
  auto track = std::find_if(tracks_.begin(), tracks_.end(), [&](const Track& each) {
    return each.source == source && each.is_open != 0;
  });
  if (track == tracks_.end()) track = tracks_.insert(track, alone);
  uint64_t lateness = 0;
  if (cut_ms_ > 0 && !clip.pieces.empty()) {
    lateness = Since(track->TimeOf(track->length + clip.pieces.begin()->first), CutTime());
    track->start = Later(track->start, lateness);
  }
  while (!clip.pieces.empty()) {
    auto piece = clip.pieces.extract(clip.pieces.begin());
    piece.key() += track->length;
    track->pieces.insert(track->pieces.end(), std::move(piece));
  }
  track->length += clip.length;
  return lateness < kMillion;
}

void Mix::EndTrack(int64_t source) {
  for (Track& track : tracks_) {
    if (track.source == source) track.is_open = 0;
  }
}

// A side that is silent, or has not been heard yet, is waited for only so long.
int64_t Mix::ReadyTime(const MixOptions& options) const {
  int64_t newest = INT64_MIN;
  int64_t oldest = INT64_MAX;
  bool is_heard[2] = {false, !options.is_stereo};
  for (const Track& track : tracks_) {
    // The last sample always waits, so that the last chunk has the final counts and keys.
    const int64_t reach = std::max<int64_t>(Resampler::Rates{track.rate, rate(options)}.reach(), 1);
    const int64_t ready = track.TimeOf(std::max<int64_t>(track.length - reach, 0));
    newest = std::max(newest, ready);
    if (track.is_open == 0) continue;
    oldest = std::min(oldest, ready);
    is_heard[track.channel] = true;
  }
  const int64_t overdue =
      newest - static_cast<int64_t>(std::min(kPauseNs, Since(INT64_MIN, newest)));
  return is_heard[0] && is_heard[1] ? std::max(oldest, overdue) : overdue;
}

int64_t Mix::EndOfTalk(const MixOptions& options) const {
  const uint32_t to = rate(options);
  std::vector<std::pair<int64_t, int64_t>> spans;
  for (const Track& track : tracks_) {
    const int64_t start = PositionOf(track.start, to);
    spans.emplace_back(start, start + Resampler::Rates{track.rate, to}.Scaled(track.length));
  }
  std::sort(spans.begin(), spans.end());
  const int64_t longest_gap = std::max<int64_t>(options.max_gap_ms, 1000) * to / 1000;
  int64_t end = cut_ms_ * to / 1000;
  for (const auto& [start, stop] : spans) {
    if (start - end <= longest_gap) end = std::max(end, stop);
  }
  return end;
}

std::optional<Clip> Mix::Cut(bool is_over, const MixOptions& options, Resampler* resampler) {
  if (!is_over && options.chunk_ms == 0) return std::nullopt;
  const uint32_t to = rate(options);
  if (cut_ms_ > 0 && EndOfTalk(options) <= cut_ms_ * to / 1000) {
    const auto is_spent = [&](const Track& track) { return track.start < CutTime(); };
    if (!is_over && std::all_of(tracks_.begin(), tracks_.end(), is_spent)) return std::nullopt;
    // After a silence longer than a gap may be, the audio starts afresh.
    tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), is_spent), tracks_.end());
    cut_ms_ = 0;
  }
  Clip clip;
  if (tracks_.empty()) {
    // Without audio there is no chunk for a key press to wait for.
    if (keys_.empty()) return std::nullopt;
    clip.start_ns = keys_[0].first;
    TakeKeys(INT64_MAX, &clip);
    return clip;
  }
  if (cut_ms_ == 0) {
    origin_ = INT64_MAX;
    for (const Track& track : tracks_) origin_ = std::min(origin_, track.start);
  }
  const int64_t next_ms =
      cut_ms_ + (options.chunk_ms != 0 ? options.chunk_ms : kMaxClipSamples * 1000 / to);
  const int64_t from = cut_ms_ * to / 1000;
  const int64_t end = EndOfTalk(options);
  const int64_t stop = next_ms * to / 1000;
  if (!is_over && stop > PositionOf(ReadyTime(options), to)) return std::nullopt;

  clip.start_ns = CutTime();
  clip.length = (is_over ? std::min(stop, end) : stop) - from;
  for (Track& track : tracks_) Render(from, to, resampler, &track, &clip);
  cut_ms_ = next_ms;
  const auto is_done = [&](const Track& track) {
    return (is_over || track.is_open == 0) &&
           PositionOf(track.start, to) + Resampler::Rates{track.rate, to}.Scaled(track.length) <=
               from + clip.length;
  };
  tracks_.erase(std::remove_if(tracks_.begin(), tracks_.end(), is_done), tracks_.end());
  TakeKeys(is_over && tracks_.empty() ? INT64_MAX : CutTime(), &clip);
  // A later track may start within what is left of a short clip's time.
  if (from + clip.length < stop) cut_ms_ = 0;
  return clip;
}

void Mix::Render(int64_t from, uint32_t rate, Resampler* resampler, Track* track, Clip* clip) {
  const Resampler::Rates rates{track->rate, rate};
  Pieces& pieces = track->pieces;
  Pieces* const out = track->channel == 0 ? &clip->pieces : &clip->second_channel;
  // The clip's span, in new samples from the track's start.
  const int64_t begin = from - PositionOf(track->start, rate);
  const int64_t end = begin + clip->length;
  if (end <= 0) return;
  auto piece = FirstReaching(pieces, rates.Unscaled(std::max<int64_t>(begin, 0)));
  while (piece != pieces.end() && rates.Scaled(piece->first) < end) {
    if (rates.from == rates.to) {
      Insert(piece->first - begin, piece->second, 0, clip->length, out);
      ++piece;
      continue;
    }
    const int64_t first = std::max(rates.Scaled(piece->first), begin);
    int64_t run_end = piece->first;
    for (; piece != pieces.end() && piece->first == run_end; ++piece) run_end = EndOf(*piece);
    const int64_t stop = std::min(rates.Scaled(run_end), end);
    if (first >= stop) continue;
    const Samples samples = resampler->Resample(pieces, track->length, rates, first, stop);
    if (samples.empty()) ++left_out_;
    Insert(first - begin, samples, 0, clip->length, out);
  }
  // The mix's rate may still rise, and then reaches no further back than this.
  const int64_t needed =
      rates.Unscaled(end) - std::max<int64_t>(rates.reach(), 24) - rates.period();
  pieces.erase(pieces.begin(), FirstReaching(pieces, needed));
}

void Mix::TakeKeys(int64_t before, Clip* clip) {
  std::stable_sort(keys_.begin(), keys_.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  auto key = keys_.begin();
  for (; key != keys_.end() && (key->first < before || before == INT64_MAX); ++key) {
    clip->dtmf += key->second;
  }
  keys_.erase(keys_.begin(), key);
}

bool Mix::IsSound(const MixOptions& options) const {
  constexpr int64_t kMaxMs = int64_t{1} << 40U;
  if (cut_ms_ < 0 || cut_ms_ > kMaxMs) return false;
  if (highest_rate_ != 0 ? !IsSampleRate(highest_rate_) : !tracks_.empty() || cut_ms_ != 0)
    return false;
  return std::all_of(tracks_.begin(), tracks_.end(), [&](const Track& track) {
    if (!IsSampleRate(track.rate) || track.rate > highest_rate_ ||
        track.channel > (options.is_stereo ? 1 : 0) || track.length <= 0 ||
        track.length / track.rate > kMaxMs / 1000 || !LieWithin(track.pieces, 0, track.length)) {
      return false;
    }
    // A silence of any length could give chunks for ever.
    const int64_t longest = (options.max_gap_ms / 1000 + 1) * track.rate + kMaxClipSamples / 16;
    int64_t at =
        static_cast<int64_t>(__int128{Since(track.start, cut_ms_ > 0 ? CutTime() : track.start)} *
                             track.rate / kBillion);
    for (const auto& piece : track.pieces) {
      if (options.chunk_ms != 0 && piece.first - at > longest) return false;
      at = std::max(at, EndOf(piece));
    }
    return track.length - at <= (options.chunk_ms != 0 ? longest : 16 * kMaxClipSamples);
  });
}

}  // namespace tfext::capture
