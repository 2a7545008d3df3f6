#include "kernels/core/capture/media/audio_track.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr int64_t kBillion = 1000000000;
// So far behind, a run of packets means that the sender has started again.
constexpr int64_t kRestartMs = 3000;
constexpr uint32_t kRestartPackets = 8;

int SequenceAhead(uint32_t sequence, uint32_t of) { return static_cast<int16_t>(sequence - of); }

int64_t EndOf(const Pieces::value_type& piece) {
  return piece.first + static_cast<int64_t>(piece.second.size());
}

}  // namespace

int64_t AudioTrack::SamplesBetween(int64_t earlier, int64_t time) const {
  return static_cast<int64_t>(static_cast<__int128>(Since(earlier, time)) * state_.rate / kBillion);
}

void AudioTrack::Start(const RtpPacket& packet, const PayloadFormat& format, int64_t time) {
  const Anchor anchor{state_.newest.PositionOf(packet.timestamp), packet.timestamp,
                      packet.sequence};
  state_.newest = anchor;
  state_.origin = state_.cut = state_.end = anchor.position;
  state_.first_time = state_.newest_time = time;
  state_.rate = format.rate;
  state_.has_started = 1;
}

void AudioTrack::AddAudio(const RtpPacket& packet, const PayloadFormat& format, int64_t time,
                          const TrackOptions& options) {
  const std::vector<int16_t> samples = format.Decode(packet.payload);
  if (samples.empty()) return;
  if (!has_audio()) Start(packet, format, time);
  state_.has_audio = 1;

  int64_t position = state_.newest.PositionOf(packet.timestamp);
  // A packet that a jump has overtaken is on the old scale.
  constexpr int kMaxOvertaken = 100;
  const int behind_jump = -SequenceAhead(packet.sequence, state_.after_jump.sequence);
  const int64_t old_position = state_.before_jump.PositionOf(packet.timestamp);
  const bool overtaken = state_.jumps > 0 && behind_jump > 0 && behind_jump <= kMaxOvertaken &&
                         old_position < state_.after_jump.position &&
                         old_position > state_.end - Samples(kRestartMs);
  const bool jumps = !overtaken && IsJump(packet, position, samples, time, options);
  if (overtaken) position = old_position;
  if (jumps) position = Jump(packet, time, options);

  if (jumps || (!overtaken && position >= state_.newest.position)) {
    state_.newest = {position, packet.timestamp, packet.sequence};
    state_.newest_time = time;
    state_.newest_samples = static_cast<int64_t>(samples.size());
  }
  // Until something has been cut, the track can still grow at the front.
  if (state_.chunks == 0) state_.origin = state_.cut = std::min(state_.cut, position);
  const bool late = position < state_.cut;
  state_.late_packets += late ? 1 : 0;
  state_.late_in_a_row = late ? state_.late_in_a_row + 1 : 0;
  Insert(position, samples);
}

bool AudioTrack::IsJump(const RtpPacket& packet, int64_t position,
                        const std::vector<int16_t>& samples, int64_t time,
                        const TrackOptions& options) const {
  const int64_t limit = Samples(options.max_gap_ms);
  if (position > state_.end) {
    // The second test keeps many short jumps from adding up to more than the time that passed.
    return position - state_.end > limit || position - state_.origin - state_.received >
                                                limit + SamplesBetween(state_.first_time, time);
  }
  if (position >= state_.newest.position) return false;
  // A later packet with an earlier timestamp.
  if (SequenceAhead(packet.sequence, state_.newest.sequence) > 0) return true;
  const int64_t behind = state_.newest.position - position;
  if (state_.origin - position > limit) return true;
  if (behind <= Samples(kRestartMs)) return false;
  if (position < state_.cut && state_.chunks > 0) return state_.late_in_a_row >= kRestartPackets;
  // Other samples for a place that is taken.
  const auto next = pieces_.upper_bound(position);
  if (next == pieces_.begin()) return false;
  const auto& held = *std::prev(next);
  return EndOf(held) > position && (held.first != position || held.second != samples);
}

// The timestamp says nothing, so the sequence number or the capture's clock has to.
int64_t AudioTrack::Jump(const RtpPacket& packet, int64_t time, const TrackOptions& options) {
  const int64_t by_clock = SamplesBetween(state_.newest_time, time) - state_.newest_samples;
  const int64_t missing = SequenceAhead(packet.sequence, state_.newest.sequence) - 1;
  const int64_t by_sequence = std::max<int64_t>(missing, 0) * state_.newest_samples;
  constexpr int64_t kJitterMs = 200;
  const int64_t gap =
      std::abs(by_clock - by_sequence) <= Samples(kJitterMs) ? by_sequence : by_clock;
  const int64_t position = state_.end + std::clamp<int64_t>(gap, 0, Samples(options.max_gap_ms));
  state_.before_jump = state_.newest;
  state_.after_jump = {position, packet.timestamp, packet.sequence};
  ++state_.jumps;
  return position;
}

// The samples that came first stay.
void AudioTrack::Insert(int64_t position, const std::vector<int16_t>& samples) {
  const int64_t end = position + static_cast<int64_t>(samples.size());
  state_.end = std::max(state_.end, end);
  int64_t from = std::max(position, state_.cut);
  auto next = pieces_.upper_bound(from);
  if (next != pieces_.begin()) from = std::max(from, EndOf(*std::prev(next)));
  while (from < end) {
    const int64_t to = next == pieces_.end() ? end : std::min(end, next->first);
    if (from < to) {
      pieces_.emplace_hint(
          next, from,
          std::vector(samples.begin() + (from - position), samples.begin() + (to - position)));
      state_.received += to - from;
    }
    from = next == pieces_.end() ? end : EndOf(*next++);
  }
}

// RFC 4733, 2.3 and 2.5.1.
void AudioTrack::AddEvents(const RtpPacket& packet, const PayloadFormat& format, int64_t time) {
  if (state_.has_started == 0) Start(packet, format, time);
  if (!has_audio() && digits_.empty()) state_.first_time = time;
  uint32_t timestamp = packet.timestamp;
  for (Cursor events(packet.payload, /*big_endian=*/true); events.remaining() >= 4;) {
    const auto event = events.Read<uint8_t>();
    const auto ended = static_cast<uint8_t>(events.Read<uint8_t>() >> 7U);
    const auto duration = events.Read<uint16_t>();
    NotePress({timestamp, duration, event, ended});
    timestamp += duration;
  }
}

void AudioTrack::NotePress(const Press& press) {
  constexpr std::string_view kKeys = "0123456789*#ABCD";
  constexpr size_t kRemembered = 64;
  constexpr size_t kMaxDigits = 4096;
  if (press.event >= kKeys.size()) return;
  bool continues = false;
  for (Press& known : presses_) {
    if (known.event != press.event) continue;
    if (known.timestamp == press.timestamp) {
      known.duration = std::max(known.duration, press.duration);
      known.ended |= press.ended;
      return;
    }
    // A press too long for the duration field goes on under a new timestamp.
    constexpr uint32_t kLong = 0xf000;
    const uint32_t distance = press.timestamp - known.timestamp;
    continues |=
        known.ended == 0 && distance >= kLong && distance <= UINT16_MAX && known.duration >= kLong;
  }
  if (presses_.size() == kRemembered) presses_.erase(presses_.begin());
  presses_.push_back(press);
  if (continues) return;
  const int64_t position = state_.newest.PositionOf(press.timestamp);
  // Only the newest are kept in order, which bounds the work.
  auto place = digits_.end();
  for (size_t steps = 0;
       steps < kMaxDigits && place != digits_.begin() && std::prev(place)->first > position;
       ++steps) {
    --place;
  }
  digits_.emplace(place, position, kKeys[press.event]);
}

int64_t AudioTrack::OverduePosition(const TrackOptions& options) const {
  constexpr int64_t kMaxHeldMs = 10000;
  return state_.end - Samples(options.reorder_ms + kMaxHeldMs);
}

std::optional<Clip> AudioTrack::CutUpTo(int64_t position, const TrackOptions& options) {
  if (!has_audio()) return std::nullopt;
  const int64_t end = options.chunk_ms == 0
                          ? state_.cut + kMaxClipSamples
                          : state_.origin + Samples((state_.chunks + 1) * options.chunk_ms);
  if (end > position) return std::nullopt;
  return Cut(end);
}

std::optional<Clip> AudioTrack::CutRest() {
  if (state_.cut == state_.end && digits_.empty()) return std::nullopt;
  Clip clip = Cut(state_.end);
  for (const auto& digit : std::exchange(digits_, {})) clip.dtmf += digit.second;
  if (!has_audio()) state_.chunks = 0;
  return clip;
}

Clip AudioTrack::Cut(int64_t end) {
  Clip clip;
  const auto offset = static_cast<__int128>(state_.cut - state_.origin) * kBillion / state_.rate;
  clip.start_ns = Later(state_.first_time, static_cast<uint64_t>(offset));
  clip.length = end - state_.cut;
  while (!pieces_.empty() && pieces_.begin()->first < end) {
    auto piece = pieces_.extract(pieces_.begin());
    std::vector<int16_t>& samples = piece.mapped();
    if (const auto fits = static_cast<size_t>(end - piece.key()); fits < samples.size()) {
      pieces_[end].assign(samples.begin() + static_cast<ptrdiff_t>(fits), samples.end());
      samples.resize(fits);
    }
    piece.key() -= state_.cut;
    clip.pieces.insert(clip.pieces.end(), std::move(piece));
  }
  auto digit = digits_.begin();
  for (; digit != digits_.end() && digit->first < end; ++digit) clip.dtmf += digit->second;
  digits_.erase(digits_.begin(), digit);
  state_.cut = end;
  ++state_.chunks;
  return clip;
}

}  // namespace tfext::capture
