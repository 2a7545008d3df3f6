#include "kernels/core/capture/media/stream_finder.h"

#include <cstdlib>
#include <optional>
#include <utility>

#include "kernels/core/capture/media/audio_payloads.h"

namespace tfext::capture {
namespace {

constexpr size_t kMaxCandidates = 65536;
constexpr uint64_t kMaxHeldBytes = uint64_t{32} << 20U;
constexpr size_t kMaxHeldPackets = 32;
constexpr int kMaxSequenceDistance = 256;

// The second follows the first without a gap, in a format that needs no signalling.
bool AreNeighbours(const RtpPacket& first, const RtpPacket& second) {
  const PayloadFormat& format = PayloadFormat::OfStaticType(first.payload_type);
  return HasFixedSize(format) && first.payload_type == second.payload_type &&
         static_cast<uint16_t>(second.sequence - first.sequence) == 1 && !first.payload.empty() &&
         second.timestamp - first.timestamp == TicksIn(format, first.payload.size());
}

// Close in sequence, and with timestamps that are close and in the same order.
bool AreRelated(const RtpPacket& first, const RtpPacket& second) {
  constexpr int64_t kMaxTicks = int64_t{1} << 22U;
  const int steps = static_cast<int16_t>(second.sequence - first.sequence);
  const int64_t ticks = static_cast<int32_t>(second.timestamp - first.timestamp);
  // A key press keeps the timestamp of its start.
  const bool in_order = steps * ticks >= 0 || first.payload_type != second.payload_type;
  return std::abs(steps) <= kMaxSequenceDistance && std::abs(ticks) <= kMaxTicks && in_order;
}

}  // namespace

bool StreamFinder::Add(const StreamKey& key, HeldPacket packet) {
  while (!candidates_.empty() && (candidates_.size() >= kMaxCandidates || bytes_ > kMaxHeldBytes)) {
    Take(StreamKey(candidates_.begin()->first));
  }
  const std::optional<RtpPacket> added = ParseRtp(packet.bytes, /*keep_padding=*/true);
  std::vector<HeldPacket>& held = candidates_.Use(key)->second;
  int related = 0;
  for (const HeldPacket& earlier : held) {
    const std::optional<RtpPacket> other = ParseRtp(earlier.bytes, /*keep_padding=*/true);
    if (!added) return false;
    if (!other) continue;
    if (other->sequence == added->sequence) return false;
    if (AreRelated(*other, *added)) ++related;
    if (AreNeighbours(*other, *added) || AreNeighbours(*added, *other)) ++related;
  }
  if (held.size() == kMaxHeldPackets) {
    bytes_ -= held.front().bytes.size();
    held.erase(held.begin());
  }
  bytes_ += packet.bytes.size();
  held.push_back(std::move(packet));
  return related >= 2;
}

std::vector<HeldPacket> StreamFinder::Take(const StreamKey& key) {
  const auto entry = candidates_.Find(key);
  if (entry == candidates_.end()) return {};
  std::vector<HeldPacket> held = std::move(entry->second);
  candidates_.Erase(entry);
  for (const HeldPacket& packet : held) bytes_ -= packet.bytes.size();
  return held;
}

}  // namespace tfext::capture
