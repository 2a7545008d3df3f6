#include "kernels/core/capture/media/audio_track.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr int64_t kBillion = 1000000000;
// So far behind, a run of packets means that the sender has started again.
constexpr int64_t kRestartMs = 3000;
constexpr uint32_t kRestartPackets = 8;
constexpr int64_t kPauseMs = kPauseNs / 1000000;
constexpr int64_t kJitterMs = 200;
constexpr int64_t kMaxHeldMs = 10000;
constexpr size_t kRememberedPackets = 256;

}  // namespace

int64_t AudioTrack::SamplesBetween(int64_t earlier, int64_t time) const {
  return static_cast<int64_t>(static_cast<__int128>(Since(earlier, time)) * state_.rate / kBillion);
}

int64_t AudioTrack::TimeOf(int64_t position) const {
  const auto offset = static_cast<__int128>(position - state_.origin) * kBillion / state_.rate;
  return Later(state_.first_time, static_cast<uint64_t>(offset));
}

void AudioTrack::Start(const RtpPacket& packet, const PayloadFormat& format, int64_t time) {
  state_.newest = {PositionOf(packet.timestamp, state_.newest), packet.timestamp, packet.sequence};
  state_.origin = state_.cut = state_.end = state_.newest.position;
  state_.first_time = state_.newest_time = time;
  state_.rate = format.sample_rate();
  state_.has_started = 1;
  samples_per_tick_ = format.sample_rate() / format.rate;
}

AudioTrack::Step AudioTrack::AddAudio(const RtpPacket& packet, const PayloadFormat& format,
                                      Sound sound, int64_t time, const TrackOptions& options) {
  if (!has_audio()) Start(packet, format, time);
  state_.has_audio = 1;
  const uint32_t samples_per_tick = format.sample_rate() / format.rate;
  const bool has_new_clock = std::exchange(samples_per_tick_, samples_per_tick) != samples_per_tick;

  // A packet that a jump has overtaken is on the old scale.
  Seen seen{PositionOf(packet.timestamp, state_.before_jump), Crc32c(packet.payload),
            packet.sequence, static_cast<uint16_t>(std::min<int64_t>(sound.length, UINT16_MAX))};
  const int behind_jump = -SequenceAhead(packet.sequence, state_.after_jump.sequence);
  const bool overtaken = state_.jumps > 0 && behind_jump > 0 && behind_jump <= kMaxMisorder &&
                         !has_new_clock && seen.position < state_.after_jump.position &&
                         seen.position > state_.end - SamplesIn(kRestartMs) &&
                         Since(last_arrival_, time) < kPauseNs && Look(seen) != Place::kTaken;
  Step step = Step::kGoesOn;
  if (!overtaken) {
    seen.position = PositionOf(packet.timestamp, state_.newest);
    const bool is_ahead = seen.position > state_.newest.position;
    if (has_new_clock ||
        (is_ahead ? IsJumpAhead(seen, time, options) : IsJumpBack(seen, time, options))) {
      step = Step::kJumps;
      seen.position = state_.end + GapBefore(packet, time, options);
      state_.before_jump = state_.newest;
      state_.after_jump = {seen.position, packet.timestamp, packet.sequence};
      state_.jumps += has_new_clock ? 0 : 1;
    } else if (is_ahead && SequenceAhead(packet.sequence, state_.newest.sequence) <= 0) {
      step = Step::kStartsAgain;
    }
  }
  last_arrival_ = time;
  const int64_t position = seen.position;
  if (!overtaken && position >= state_.newest.position) {
    state_.newest = {position, packet.timestamp, packet.sequence};
    state_.newest_time = time;
    state_.newest_samples = sound.length;
    if (seen_.empty() || position > seen_.back().position) seen_.push_back(seen);
    if (options.chunk_ms != 0 && seen_.size() >= 2 * kRememberedPackets) {
      seen_.erase(seen_.begin(), seen_.end() - kRememberedPackets);
    }
  }
  // Until something has been cut, the track can still grow at the front.
  if (state_.chunks == 0) state_.origin = state_.cut = std::min(state_.cut, position);
  const bool late = position < state_.cut;
  state_.late_packets += late ? 1 : 0;
  state_.late_in_a_row = late ? state_.late_in_a_row + 1 : 0;
  Keep(position, std::move(sound));
  return step;
}

AudioTrack::Place AudioTrack::Look(const Seen& packet) const {
  const auto next =
      std::upper_bound(seen_.begin(), seen_.end(), packet.position,
                       [](int64_t at, const Seen& seen) { return at < seen.position; });
  if (next == seen_.begin()) return Place::kFree;
  const Seen& held = *std::prev(next);
  // Some senders' timestamps waver by a few samples.
  if (packet.position >= held.position + held.samples) return Place::kFree;
  if (held.position != packet.position) {
    const int ahead = SequenceAhead(packet.sequence, held.sequence);
    return ahead == 1 ? Place::kFree : Place::kTaken;
  }
  // A snap length may have cut one of two copies.
  const bool is_same_sequence = held.sequence == packet.sequence;
  const bool is_same_sound =
      held.samples == packet.samples ? held.checksum == packet.checksum : is_same_sequence;
  return is_same_sound && (is_same_sequence || next == seen_.end()) ? Place::kCopy : Place::kTaken;
}

bool AudioTrack::IsJumpAhead(const Seen& packet, int64_t time, const TrackOptions& options) const {
  const int64_t gap = packet.position - state_.end;
  const int64_t limit = SamplesIn(options.max_gap_ms);
  // The second test keeps many short jumps from adding up to more than the time that passed.
  if (gap > limit || (gap > 0 && packet.position - state_.origin - state_.received >
                                     limit + SamplesBetween(state_.first_time, time))) {
    return true;
  }
  const int64_t by_clock = SamplesBetween(state_.newest_time, time) - state_.newest_samples;
  if (options.follows_clock && std::min(by_clock, limit) - gap > SamplesIn(kPauseMs)) return true;
  // Where the sequence starts again, the timestamp counts only if the clock agrees with it.
  const int ahead = SequenceAhead(packet.sequence, state_.newest.sequence);
  const bool is_new_sequence =
      ahead < 0 || (ahead > kMaxDropout && gap < (ahead - 1) * state_.newest_samples / 4);
  return is_new_sequence && std::abs(gap - by_clock) > SamplesIn(kJitterMs);
}

// A packet that is not ahead is late, or a copy, or the first of a sender that has started again.
bool AudioTrack::IsJumpBack(const Seen& packet, int64_t time, const TrackOptions& options) const {
  const Place place = Look(packet);
  const int64_t behind = state_.newest.position - packet.position;
  if (place == Place::kTaken) return true;
  if (behind == 0) return false;
  const int64_t steps = -SequenceAhead(packet.sequence, state_.newest.sequence);
  const bool is_in_front = packet.position < state_.origin;
  // A later packet with an earlier timestamp.
  if (steps < 0 || state_.origin - packet.position > SamplesIn(options.max_gap_ms)) return true;
  // After a pause, only a packet that fills a hole is late.
  if (last_arrival_ != 0 && Since(last_arrival_, time) >= kPauseNs &&
      (is_in_front || place == Place::kCopy)) {
    return true;
  }
  if (place == Place::kFree) {
    // The sequence number and the timestamp of a late packet are behind by about as much.
    const int64_t by_sequence = steps * state_.newest_samples;
    if (steps > kMaxMisorder && behind < by_sequence / 8) return true;
    if (is_in_front && behind > 2 * by_sequence + SamplesIn(kPauseMs)) return true;
    // RFC 3550, A.1. It does not hold for a capture whose packets are stored in any order.
    constexpr uint8_t kRun = 3;
    const bool was_in_order =
        seen_.size() > kRun && last_arrival_ == state_.newest_time &&
        SequenceAhead(seen_.back().sequence, seen_[seen_.size() - 1 - kRun].sequence) == kRun;
    if (is_in_front && steps > kMaxMisorder && was_in_order) return true;
  }
  return behind > SamplesIn(kRestartMs) && packet.position < state_.cut && state_.chunks > 0 &&
         state_.late_in_a_row >= kRestartPackets;
}

// The timestamp says nothing, so the sequence number or the capture's clock has to.
int64_t AudioTrack::GapBefore(const RtpPacket& packet, int64_t time,
                              const TrackOptions& options) const {
  const int64_t by_clock = SamplesBetween(state_.newest_time, time) - state_.newest_samples;
  const int64_t missing = SequenceAhead(packet.sequence, state_.newest.sequence) - 1;
  const int64_t by_sequence = std::max<int64_t>(missing, 0) * state_.newest_samples;
  const bool agree = std::abs(by_clock - by_sequence) <= SamplesIn(kJitterMs);
  return std::clamp<int64_t>(agree ? by_sequence : by_clock, 0, SamplesIn(options.max_gap_ms));
}

bool AudioTrack::Precedes(const RtpPacket& packet, int64_t time) const {
  const int behind = -SequenceAhead(packet.sequence, state_.newest.sequence);
  return behind > 0 && behind <= kMaxMisorder && Since(state_.first_time, time) < kPauseNs;
}

int64_t AudioTrack::TimeToGoOn(const RtpPacket& packet, int64_t time,
                               const TrackOptions& options) const {
  return TimeOf(state_.end + GapBefore(packet, time, options));
}

// The samples that came first stay.
void AudioTrack::Keep(int64_t position, Sound sound) {
  state_.end = std::max(state_.end, position + sound.length);
  if (!sound.samples.empty() &&
      position >= (pieces_.empty() ? state_.cut : EndOf(*pieces_.rbegin()))) {
    state_.received += sound.length;
    pieces_.emplace_hint(pieces_.end(), position, std::move(sound.samples));
  } else {
    state_.received += Insert(position, sound.samples, state_.cut, state_.end, &pieces_);
  }
  for (CodedFrame& frame : sound.frames) {
    const int64_t samples = frame.samples;
    if (position >= state_.cut && !frame.bytes.empty() && coded_.Add(position, std::move(frame))) {
      state_.received += samples;
    }
    position += samples;
  }
}

void AudioTrack::AddEvents(const RtpPacket& packet, const PayloadFormat& format, int64_t time) {
  if (state_.has_started == 0) Start(packet, format, time);
  if (!has_audio() && keys_.empty()) state_.first_time = time;
  keys_.AddEvents(packet, time,
                  [this](uint32_t stamp) { return PositionOf(stamp, state_.newest); });
}

void AudioTrack::AddKeys(std::string_view keys) {
  if (!has_audio() || keys_.has_events()) return;
  for (const char key : keys) keys_.Add(state_.end, key, /*is_latest=*/true);
}

int64_t AudioTrack::OverduePosition(const TrackOptions& options) const {
  return state_.end - SamplesIn(options.reorder_ms + kMaxHeldMs);
}

std::optional<Clip> AudioTrack::CutUpTo(int64_t position, const TrackOptions& options,
                                        Codecs* codecs) {
  if (!has_audio()) return std::nullopt;
  int64_t end = state_.cut + kMaxClipSamples;
  if (options.chunk_ms != 0) {
    end = options.is_mixed ? std::max(position, state_.cut + 1)
                           : state_.origin + SamplesIn((state_.chunks + 1) * options.chunk_ms);
  }
  if (end > position) return std::nullopt;
  return Cut(end, codecs);
}

std::optional<Clip> AudioTrack::CutRest(Codecs* codecs) {
  if (state_.cut == state_.end && keys_.empty()) return std::nullopt;
  const int64_t start = state_.cut;
  Clip clip = Cut(state_.end, codecs);
  keys_.Take(start, INT64_MAX, &clip);
  if (!has_audio()) state_.chunks = 0;
  return clip;
}

Clip AudioTrack::Cut(int64_t end, Codecs* codecs) {
  coded_.Decode(state_.cut, end, codecs, &pieces_);
  Clip clip;
  clip.start_ns = TimeOf(state_.cut);
  clip.length = end - state_.cut;
  while (!pieces_.empty() && pieces_.begin()->first < end) {
    auto piece = pieces_.extract(pieces_.begin());
    Samples& samples = piece.mapped();
    if (const auto fits = static_cast<size_t>(end - piece.key()); fits < samples.size()) {
      pieces_[end].assign(samples.begin() + static_cast<ptrdiff_t>(fits), samples.end());
      samples.resize(fits);
    }
    piece.key() -= state_.cut;
    clip.pieces.insert(clip.pieces.end(), std::move(piece));
  }
  keys_.Take(state_.cut, end, &clip);
  state_.cut = end;
  ++state_.chunks;
  return clip;
}

bool AudioTrack::IsSound(const TrackOptions& options) const {
  const State& s = state_;
  for (const int64_t number : {s.newest.position, s.before_jump.position, s.after_jump.position,
                               s.origin, s.cut, s.end, s.chunks, s.received}) {
    if (!IsPosition(number)) return false;
  }
  const auto is_placed = [](const Seen& seen) { return IsPosition(seen.position); };
  const auto is_before = [](const Seen& a, const Seen& b) { return a.position < b.position; };
  if (s.origin > s.cut || s.cut > s.end || s.chunks < 0 || s.chunks > s.cut - s.origin ||
      s.newest_samples < 0 || s.newest_samples > CodedFrame::kMaxSamples ||
      (samples_per_tick_ != 1 && samples_per_tick_ != 2) || !LieWithin(pieces_, s.cut, s.end) ||
      !coded_.LiesWithin(s.cut, s.end) || !std::all_of(seen_.begin(), seen_.end(), is_placed) ||
      !std::is_sorted(seen_.begin(), seen_.end(), is_before)) {
    return false;
  }
  if (s.has_started == 0) return !has_audio() && s.origin == s.end && keys_.empty();
  if (!IsSampleRate(s.rate) || s.newest.position > s.end || s.newest.position < s.origin)
    return false;
  if (!has_audio()) return s.origin == s.end;
  const int64_t clip = options.chunk_ms == 0 ? kMaxClipSamples : SamplesIn(options.chunk_ms) + 1;
  if (OverduePosition(options) - s.cut > clip) return false;
  return options.chunk_ms == 0 || options.is_mixed ||
         s.cut - s.origin == __int128{s.chunks} * options.chunk_ms * s.rate / 1000;
}

}  // namespace tfext::capture
