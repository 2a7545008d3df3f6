#include "kernels/core/capture/flows/cic_counts.h"

#include <cmath>

namespace tfext::capture {
namespace {

constexpr int64_t kSecond = 1000000;
constexpr int64_t kIdleGap = 5 * kSecond;
constexpr uint64_t kBulkPackets = 4;

// A segment repeats something if it takes sequence numbers below the highest one sent.
void CountSequence(const DetailedSighting& packet, CicSide* own) {
  const uint32_t size =
      packet.payload_size + (packet.has(kSynFlag) ? 1 : 0) + (packet.has(kFinFlag) ? 1 : 0);
  if (size == 0) return;
  const auto is_behind = [own](uint32_t seq) {
    return own->has_seq != 0 && static_cast<int32_t>(seq - own->next_seq) < 0;
  };
  if (is_behind(packet.tcp_seq)) ++own->retransmissions;
  if (!is_behind(packet.tcp_seq + size)) own->next_seq = packet.tcp_seq + size;
  own->has_seq = 1;
}

}  // namespace

double Sample::Mean() const {
  return count == 0 ? 0 : static_cast<double>(total()) / static_cast<double>(count);
}

double Sample::Variance() const {
  if (count < 2) return 0;
  // The squares about the mean's whole part are an exact integer, so nothing cancels.
  const __int128 whole = static_cast<__int128>(total()) / count;
  const __int128 rest = total() - whole * count;
  const auto about_whole =
      static_cast<double>(squares - static_cast<unsigned __int128>(whole * (total() + rest)));
  const auto size = static_cast<double>(count);
  return std::max(about_whole - std::pow(static_cast<double>(rest), 2) / size, 0.0) / (size - 1);
}

void Bulks::Add(int64_t time, uint64_t size, const Bulks& other_side) {
  const int64_t gap = CicCounts::Between(run_last, time);
  if (run_packets == 0 || other_side.run_last > run_start || gap > kSecond) {
    run_start = time;
    run_packets = run_bytes = 0;
  }
  run_last = time;
  run_bytes += size;
  if (++run_packets < kBulkPackets) return;
  const bool is_new = run_packets == kBulkPackets;
  count += is_new ? 1 : 0;
  packets += is_new ? run_packets : 1;
  bytes += is_new ? run_bytes : size;
  duration += is_new ? CicCounts::Between(run_start, time) : gap;
}

void CicCounts::Add(const DetailedSighting& packet, unsigned side, bool is_tcp) {
  const int64_t time = Microseconds(packet.time);
  if (packets++ == 0) {
    first = active_since = time;
  } else {
    const int64_t gap = Between(last, time);
    gaps.Add(gap);
    if (gap > kSecond) ++subflows;
    if (gap > kIdleGap) {
      idle.Add(gap);
      active = ActiveStretches();
      active_since = time;
    }
  }
  last = time;

  CicSide& own = sides[side];
  const bool is_first = own.sizes.count == 0;
  if (!is_first) own.gaps.Add(Between(own.last, time));
  own.last = time;
  own.sizes.Add(packet.payload_size);
  own.header_bytes += packet.header_size;
  own.least_header = is_first ? packet.header_size : std::min(own.least_header, packet.header_size);
  if (side == 0 ? is_first : own.first_window == 0) own.first_window = packet.tcp_window;
  for (unsigned flags = packet.tcp_flags & 0xffU; flags != 0; flags &= flags - 1) {
    ++own.flags[__builtin_ctz(flags)];
  }
  if (is_tcp && packet.header_size > 0) CountSequence(packet, &own);
  if (packet.payload_size == 0) return;
  ++own.with_payload;
  own.bulks.Add(time, packet.payload_size, sides[side ^ 1U].bulks);
}

Sample CicCounts::ActiveStretches() const {
  Sample stretches = active;
  if (last > active_since) stretches.Add(Between(active_since, last));
  return stretches;
}

}  // namespace tfext::capture
