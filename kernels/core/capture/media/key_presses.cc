#include "kernels/core/capture/media/key_presses.h"

#include <climits>
#include <iterator>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

// RFC 4733, 2.3 and 2.5.1.
void KeyPresses::AddEvents(const RtpPacket& packet, int64_t time,
                           const std::function<int64_t(uint32_t timestamp)>& position_of) {
  const bool is_latest = reports_.empty() || Since(reports_.back().time, time) >= kPauseNs ||
                         SequenceAhead(packet.sequence, reports_.back().sequence) >= 0;
  Report report{packet.timestamp, 0,   0, 0, packet.marker ? uint8_t{1} : uint8_t{0},
                packet.sequence,  time};
  for (Cursor events(packet.payload, /*big_endian=*/true); events.remaining() >= 4;) {
    const auto word = events.Read<uint32_t>();
    // Some senders fill the packet up with zeros, which would read as the key 0.
    if (word == 0) continue;
    report.event = static_cast<uint8_t>(word >> 24U);
    report.ended = word >> 23U & 1U;
    report.duration = static_cast<uint16_t>(word);
    if (report.event < kKeyNames.size() && Note(report)) {
      Add(position_of(report.timestamp), kKeyNames[report.event], is_latest);
    }
    report.timestamp += report.duration;
  }
}

// The two have one key and different timestamps, and are still one press.
bool KeyPresses::Continues(const Report& earlier, const Report& later) {
  // In ticks at 8 kHz: 40 ms, within which nobody presses twice, and the rarest updates.
  constexpr uint32_t kStep = 320;
  constexpr uint32_t kRareStep = 4000;
  const uint32_t distance = later.timestamp - earlier.timestamp;
  const int packets = SequenceAhead(later.sequence, earlier.sequence);
  if (earlier.ended != 0) {
    // A copy of the end packet, stamped anew. Two events in one packet are two presses.
    if (later.ended == 0 || later.duration < earlier.duration || packets == 0) return false;
    return distance < earlier.duration || (distance <= kStep && later.marker == 0);
  }
  // A press too long for the duration field goes on under a new timestamp.
  constexpr uint32_t kLong = 0xf000;
  if (earlier.duration >= kLong && distance >= kLong && distance <= UINT16_MAX) return true;
  // The timestamp moves along with the duration.
  if (later.duration > earlier.duration && distance == 0U + later.duration - earlier.duration) {
    return true;
  }
  if (later.marker != 0) return distance < earlier.duration;
  // The next segment starts where this one stops. Between two presses there would have been three
  // end packets and a marked one.
  const auto missing = static_cast<uint32_t>(std::clamp(packets - 1, 0, 4));
  const uint32_t slack = missing < 4 ? kStep + missing * kRareStep : 0;
  return distance <= earlier.duration + slack;
}

// The two have one key and one timestamp, and are still two presses: the sender's timestamp stands
// still or has started again, or it plays a recording of a press.
bool KeyPresses::IsPressedAgain(const Report& known, const Report& report) {
  if (known.ended == 0 || report.ended != 0) return false;
  if (Since(known.time, report.time) >= kPauseNs) return true;
  return SequenceAhead(report.sequence, known.sequence) > 0 &&
         (report.marker != 0 || report.duration < known.duration);
}

bool KeyPresses::Note(const Report& report) {
  constexpr size_t kRemembered = 64;
  // How many packets ago this key was last released. What lies further back is of that press.
  int released = INT_MAX;
  for (const Report& known : reports_) {
    const int ago = SequenceAhead(report.sequence, known.sequence);
    if (known.event == report.event && known.ended != 0 && ago > 0)
      released = std::min(released, ago);
  }
  bool continues = false;
  for (auto known = reports_.rbegin(); known != reports_.rend(); ++known) {
    if (known->event != report.event) continue;
    const int ago = SequenceAhead(report.sequence, known->sequence);
    if (known->timestamp == report.timestamp) {
      if (IsPressedAgain(*known, report)) break;
      known->duration = std::max(known->duration, report.duration);
      known->ended |= report.ended;
      known->time = report.time;
      if (ago > 0) known->sequence = report.sequence;
      return false;
    }
    const bool is_stale = known->time != 0 && Since(known->time, report.time) > 5 * kPauseNs;
    if (ago > released || is_stale || (ago > 0 && known->ended != 0 && report.ended == 0)) continue;
    const bool is_later = static_cast<int32_t>(report.timestamp - known->timestamp) > 0;
    continues |= is_later ? Continues(*known, report) : Continues(report, *known);
  }
  if (reports_.size() >= kRemembered) reports_.erase(reports_.begin());
  reports_.push_back(report);
  return !continues;
}

void KeyPresses::Add(int64_t position, char key, bool is_latest) {
  // Only the newest are kept in order, which bounds the work.
  constexpr size_t kMaxSteps = 4096;
  if (is_latest && !digits_.empty()) position = std::max(position, digits_.back().first);
  auto place = digits_.end();
  for (size_t steps = 0;
       steps < kMaxSteps && place != digits_.begin() && std::prev(place)->first > position;
       ++steps) {
    --place;
  }
  digits_.emplace(place, position, key);
}

void KeyPresses::Take(int64_t start, int64_t end, Clip* clip) {
  auto digit = digits_.begin();
  for (; digit != digits_.end() && digit->first < end; ++digit) {
    clip->dtmf += digit->second;
    clip->key_positions.push_back(std::clamp<int64_t>(digit->first - start, 0, clip->length));
  }
  digits_.erase(digits_.begin(), digit);
}

}  // namespace tfext::capture
