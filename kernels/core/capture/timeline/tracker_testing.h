// A way for tests and fuzzers to look at what a tracker makes of packets.

#ifndef KERNELS_CORE_CAPTURE_TIMELINE_TRACKER_TESTING_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_TRACKER_TESTING_H_

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/batch/sink_testing.h"
#include "kernels/core/capture/decode/packet_testing.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

// A tracker's input: each raw IP packet follows its length and a step in time. A step is a signed
// byte of milliseconds and a byte that shifts them.
inline std::string TimedPackets(const std::vector<std::string>& packets) {
  std::string input;
  for (const std::string& packet : packets) input += Big16(packet.size()) + Hex("1400") + packet;
  return input;
}

// For each row, the bytes of each field.
using Rows = std::vector<std::vector<std::string>>;

// The fields with these names, in that order.
template <typename Field>
std::vector<Field> Pick(const std::vector<Field>& table, const std::vector<std::string>& names) {
  std::vector<Field> fields;
  for (const std::string& name : names) {
    for (const Field& field : table) {
      if (field.spec.name == name) fields.push_back(field);
    }
  }
  return fields;
}

// Feeds TimedPackets() to a tracker. With `resumes`, a restored copy now and then takes over.
template <typename NewTracker, typename OnPacket>
Rows Track(std::string_view input, const NewTracker& new_tracker, bool resumes,
           const OnPacket& on_packet) {
  std::unique_ptr<Tracker> tracker = new_tracker();
  Rows rows;
  const auto take_rows = [&] {
    for (; tracker->finished() > 0; tracker->Drop(1)) {
      batch::TestSink sink('?', SIZE_MAX);
      batch::RowWriter writer({}, &sink);
      if (!tracker->Emit(&writer).ok()) std::abort();
      rows.push_back(sink.Contents());
    }
  };
  uint64_t time = uint64_t{1} << 60U;
  size_t count = 0;
  for (Cursor rest(input, /*big_endian=*/true); rest.remaining() >= 4; take_rows()) {
    const size_t size = rest.Read<uint16_t>();
    const int64_t step = (rest.Read<uint8_t>() ^ 0x80) - 0x80;
    time += static_cast<uint64_t>(step * 1000000) << (rest.Read<uint8_t>() % 64U);
    // A copy of the exact size lets the sanitizer see a read past the end.
    const std::string_view bytes = rest.Take(std::min(size, rest.remaining()));
    const std::vector<char> copy(bytes.begin(), bytes.end());
    const Packet packet{{}, {copy.data(), copy.size()}, static_cast<uint32_t>(size), 101};
    on_packet(packet);
    tracker->Add(packet, static_cast<int64_t>(time));
    if (!resumes || ++count % 3 != 0) continue;
    std::string state;
    tracker->Save(0, &state);
    tracker = new_tracker();
    Cursor cursor(state);
    tracker->Restore(&cursor);
    if (!cursor.ok() || cursor.remaining() > 0) std::abort();
  }
  while (tracker->CloseOne()) take_rows();
  return rows;
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_TIMELINE_TRACKER_TESTING_H_
