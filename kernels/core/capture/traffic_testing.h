// Packets for the fuzzers and tests, and a way to look at what a tracker makes of them.

#ifndef KERNELS_CORE_CAPTURE_TRAFFIC_TESTING_H_
#define KERNELS_CORE_CAPTURE_TRAFFIC_TESTING_H_

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/capture/timeline.h"

namespace tfext {

// Ignores spaces.
inline std::string Hex(std::string_view digits) {
  std::string bytes;
  for (size_t at = digits.find_first_not_of(' '); at < digits.size();
       at = digits.find_first_not_of(' ', at + 2)) {
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
  }
  return bytes;
}

inline std::string Big16(size_t value) {
  return {static_cast<char>(value >> 8U), static_cast<char>(value)};
}

inline std::string EthernetOf(size_t type, const std::string& body) {
  return Hex("020000000002 020000000001") + Big16(type) + body;
}

inline std::string Ipv4Of(size_t protocol, const std::string& body, size_t fragment = 0) {
  return Hex("4500") + Big16(20 + body.size()) + Hex("0007") + Big16(fragment) +
         Big16(0x4000 | protocol) + Hex("5a5a c0000201 c0000202") + body;
}

inline std::string Ipv6Of(size_t next, const std::string& body) {
  return Hex("60000000") + Big16(body.size()) + Big16(next << 8U | 64U) + std::string(16, 'a') +
         std::string(16, 'b') + body;
}

inline std::string UdpOf(size_t port, const std::string& body) {
  return Hex("138c") + Big16(port) + Big16(8 + body.size()) + Hex("5a5a") + body;
}

inline std::string TcpOf(size_t flags, size_t sequence, const std::string& body) {
  return Hex("138c 13c4 0000") + Big16(sequence) + Hex("00000001") + Big16(0x5000 | flags) +
         Hex("0200 5a5a 0000") + body;
}

// A tracker's input: each raw IP packet follows its length and a step in time. A step is a signed
// byte of milliseconds and a byte that shifts them.
inline std::string TimedPackets(const std::vector<std::string>& packets) {
  std::string input;
  for (const std::string& packet : packets) input += Big16(packet.size()) + Hex("1400") + packet;
  return input;
}

// Keeps the outputs as bytes.
class ByteColumns : public Columns {
 public:
  ByteColumns() : Columns({}) {}

  Status AddStrings(const std::vector<std::string_view>& strings) override {
    outputs.emplace_back(strings.at(0));
    return {};
  }

  std::deque<std::string> outputs;

 private:
  Status Allocate(CellType type, const std::vector<int64_t>& shape, void** cells) override {
    constexpr size_t kSizes[] = {1, 1, 2, 4, 8, 8};
    size_t size = kSizes[static_cast<int>(type)];
    for (const int64_t dimension : shape) size *= dimension;
    std::string& output = outputs.emplace_back();
    output.reserve(size + 32);  // On the heap, and so aligned.
    output.resize(size);
    *cells = output.data();
    return {};
  }
};

using Rows = std::vector<std::deque<std::string>>;

// Feeds TimedPackets() to a tracker. With `resumes`, a restored copy now and then takes over.
template <typename NewTracker, typename OnPacket>
Rows Track(std::string_view input, const NewTracker& new_tracker,
           const std::vector<std::string>& fields, bool resumes, const OnPacket& on_packet) {
  std::unique_ptr<Tracker> tracker = new_tracker();
  Rows rows;
  const auto take_rows = [&] {
    for (; tracker->finished() > 0; tracker->Drop(1)) {
      ByteColumns columns;
      for (const std::string& field : fields) {
        if (!tracker->Emit(field, &columns).ok()) std::abort();
      }
      rows.push_back(std::move(columns.outputs));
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

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_TRAFFIC_TESTING_H_
