#include "kernels/core/capture/media/tcp_framer.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/media/directory.h"
#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr size_t kMaxConnections = 16384;
constexpr uint64_t kMaxHeldBytes = uint64_t{32} << 20U;
// A missing segment is given up behind so many others, or after so long.
constexpr size_t kMaxEarly = 256;
constexpr uint64_t kMaxWaitNs = 3000000000;
// Further from the expected number, a segment is of a new connection.
constexpr int64_t kMaxDistance = int64_t{1} << 24U;
// Enough to tell a message or a frame by.
constexpr size_t kTellingBytes = 20;
constexpr size_t kNoItem = SIZE_MAX;

int64_t Ahead(uint32_t sequence, uint32_t of) { return static_cast<int32_t>(sequence - of); }

struct Frame {
  // The length in front of an RFC 4571 frame could start with "$" too, but no packet has 9 kB.
  explicit Frame(std::string_view bytes) {
    Cursor header(bytes, /*big_endian=*/true);
    if (StartsWith(bytes, "$")) channel = header.Read<uint16_t>() & 0xff;
    size = header.Read<uint16_t>();
    offset = bytes.size() - header.remaining();
    is_rtp = size >= 12 && header.Read<uint8_t>() >> 6U == 2;
    const auto type = header.Read<uint8_t>();
    is_rtcp = type >= 192 && type < 224;
    header.Take(6);
    ssrc = header.Read<uint32_t>();
  }

  int channel = kNoChannel;
  size_t offset = 0;
  size_t size = 0;
  bool is_rtp = false;
  bool is_rtcp = false;
  uint32_t ssrc = 0;
};

std::string_view WithoutKeepAlives(std::string_view bytes) {
  return bytes.substr(std::min(bytes.find_first_not_of("\r\n"), bytes.size()));
}

bool StartsLikeItem(std::string_view bytes) {
  constexpr size_t kMaxLikelyFrame = 2048;
  const Frame frame(bytes);
  return (frame.is_rtp && (frame.channel != kNoChannel || frame.size <= kMaxLikelyFrame)) ||
         StartsLikeMessage(WithoutKeepAlives(bytes));
}

}  // namespace

void TcpFramer::Add(const Route& route, const Segment& segment, Listener* listener) {
  const uint32_t sequence = segment.sequence + (segment.is_syn ? 1 : 0);
  if (segment.payload.empty() && !segment.is_syn) return;
  auto entry = connections_.Find(route);
  if (entry != connections_.end()) {
    const int64_t ahead = Ahead(sequence, entry->second.next);
    if ((segment.is_syn && ahead != 0) || std::abs(ahead) > kMaxDistance) {
      Close(entry, listener);
      entry = connections_.end();
    }
  }
  if (entry == connections_.end()) {
    if (!segment.is_expected && !StartsLikeItem(segment.payload)) return;
    entry = connections_.Use(route);
    entry->second.next = sequence;
    entry->second.is_lost = segment.is_syn || StartsLikeItem(segment.payload) ? 0 : 1;
  }
  connections_.Touch(entry);
  Connection& connection = entry->second;
  std::vector<Early>& early = connection.early;
  const int64_t ahead = Ahead(sequence, connection.next);
  if (ahead != 0) {
    // A whole message need not wait for its turn, and reading it twice does no harm.
    const auto message = Message::Parse(WithoutKeepAlives(segment.payload), false);
    if (message) listener->OnMessage(route, *message);
  }
  if (ahead <= 0) {
    Continue(entry, sequence, segment.payload, segment.time, listener);
  } else {
    auto place = early.end();
    while (place != early.begin() && Ahead(std::prev(place)->sequence, sequence) > 0) --place;
    early.insert(place, {sequence, segment.time, std::string(segment.payload)});
  }
  const bool gives_up = early.size() > kMaxEarly ||
                        (!early.empty() && Since(early.front().time, segment.time) > kMaxWaitNs);
  ReadEarly(entry, gives_up, listener);

  bytes_ -= std::exchange(connection.counted, connection.unfinished.size());
  for (const Early& held : early) connection.counted += held.payload.size();
  bytes_ += connection.counted;
  const bool is_other =
      connection.is_lost != 0 && connection.is_proven == 0 && !segment.is_expected;
  if (is_other) Close(entry, listener);
  while (!connections_.empty() &&
         (connections_.size() > kMaxConnections || bytes_ > kMaxHeldBytes)) {
    Close(connections_.begin(), listener);
  }
}

void TcpFramer::Flush(Listener* listener) {
  while (!connections_.empty()) Close(connections_.begin(), listener);
}

void TcpFramer::Close(Table::Entry entry, Listener* listener) {
  ReadEarly(entry, /*skip_gaps=*/true, listener);
  const Connection& connection = entry->second;
  if (connection.is_proven != 0 && connection.is_lost == 0 &&
      !WithoutKeepAlives(connection.unfinished).empty()) {
    listener->OnGap(entry->first);
  }
  bytes_ -= connection.counted;
  connections_.Erase(entry);
}

void TcpFramer::ReadEarly(Table::Entry entry, bool skip_gaps, Listener* listener) {
  Connection& connection = entry->second;
  auto held = connection.early.begin();
  for (; held != connection.early.end(); ++held) {
    if (Ahead(held->sequence, connection.next) > 0) {
      if (!skip_gaps) break;
      if (connection.is_proven != 0) listener->OnGap(entry->first);
      connection.unfinished.clear();
      connection.next = held->sequence;
      connection.is_lost = 1;
    }
    Continue(entry, held->sequence, held->payload, held->time, listener);
  }
  connection.early.erase(connection.early.begin(), held);
}

// The payload starts at or before the next sequence number.
void TcpFramer::Continue(Table::Entry entry, uint32_t sequence, std::string_view payload,
                         int64_t time, Listener* listener) {
  Connection& connection = entry->second;
  const uint32_t overlap = connection.next - sequence;
  if (overlap >= payload.size()) return;
  payload.remove_prefix(overlap);
  connection.next += static_cast<uint32_t>(payload.size());
  const std::string joined = std::exchange(connection.unfinished, {}).append(payload);
  std::string_view rest = joined;
  while (!rest.empty()) {
    if (connection.is_lost != 0) {
      if (rest.size() < kTellingBytes) break;
      // Until an SSRC is known, a frame is believed if another of its stream follows it.
      const Frame frame(rest);
      const Frame next(rest.substr(std::min(frame.offset + frame.size, rest.size())));
      const bool is_frame = frame.is_rtp && frame.ssrc != 0 &&
                            (connection.items > 0 ? frame.ssrc == connection.ssrc
                                                  : next.is_rtp && frame.ssrc == next.ssrc);
      const bool is_at_segment = rest.size() == payload.size() && StartsLikeItem(rest);
      if (!is_frame && !is_at_segment && !StartsLikeMessage(rest)) {
        rest.remove_prefix(1);
        continue;
      }
      connection.is_lost = 0;
    }
    const size_t size = ReadItem(entry, rest, time, listener);
    if (size == 0) break;
    if (size == kNoItem) {
      if (connection.is_proven != 0) listener->OnGap(entry->first);
      connection.is_lost = 1;
    }
    rest.remove_prefix(size == kNoItem ? 1 : size);
  }
  connection.unfinished = rest;
}

// The size of what the bytes start with: 0 if more must come, and kNoItem if it is nothing of ours.
size_t TcpFramer::ReadItem(Table::Entry entry, std::string_view bytes, int64_t time,
                           Listener* listener) {
  Connection& connection = entry->second;
  // Empty lines keep a connection alive.
  if (StartsWith(bytes, "\r\n")) return 2;
  if (StartsLikeMessage(bytes)) {
    const auto message = Message::Parse(bytes, /*is_datagram=*/false);
    if (!message) return bytes.size() > kMaxMessageBytes ? kNoItem : 0;
    connection.is_proven = 1;
    listener->OnMessage(entry->first, *message);
    return message->size;
  }
  const Frame frame(bytes);
  // STUN, DTLS and short RTCP travel in the same frames.
  constexpr size_t kMaxOtherFrame = 2048;
  const bool is_frame = frame.channel != kNoChannel || frame.size <= kMaxOtherFrame ||
                        (frame.is_rtp && bytes[0] < 'A');
  if (!is_frame) return bytes.size() < kTellingBytes ? 0 : kNoItem;
  if (bytes.size() < std::max<size_t>(frame.offset + frame.size, 2 + (bytes[0] == '$' ? 2 : 0))) {
    return 0;
  }
  if (frame.is_rtp && !frame.is_rtcp) {
    if (connection.items++ > 0 && frame.ssrc == connection.ssrc) connection.is_proven = 1;
    connection.ssrc = frame.ssrc;
  }
  listener->OnFrame(entry->first, frame.channel, bytes.substr(frame.offset, frame.size), time);
  return frame.offset + frame.size;
}

}  // namespace tfext::capture
