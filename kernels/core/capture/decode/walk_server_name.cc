// The server name of a ClientHello (RFC 8446, 4.1.2 and RFC 6066, 3), for the mask "sni". The walk
// sees one packet, so the hello may be cut at either end.

#include <string>
#include <string_view>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

// In front of the name: the extension's type and length, the list's length, the kind of name, and
// its length.
constexpr size_t kNamePrefix = 9;

// Where the names lie in the start of a ClientHello. Empty if there are none.
ByteRange NamesInHello(std::string_view message) {
  Cursor rest(message, /*big_endian=*/true);
  rest.Take(4 + 2 + 32);
  rest.Take(rest.Read<uint8_t>());   // The session.
  rest.Take(rest.Read<uint16_t>());  // Cipher suites.
  rest.Take(rest.Read<uint8_t>());   // Compression methods.
  rest.Take(2);
  while (rest.remaining() > kNamePrefix) {
    const size_t at = message.size() - rest.remaining();
    const auto type = rest.Read<uint16_t>();
    const size_t size = rest.Read<uint16_t>();
    if (type == 0) return {at + kNamePrefix, at + 4 + size};
    rest.Take(size);
  }
  return {0, 0};
}

// Calls `found` with each part of the names. Records may split a hello anywhere.
template <typename Found>
void FindInRecords(std::string_view payload, const Found& found) {
  std::string message;
  std::vector<ByteRange> bodies;
  for (size_t at = 0; at + 5 < payload.size() && payload[at] == '\x16'; at = bodies.back().end) {
    const std::string_view body = payload.substr(at + 5, Load<uint16_t>(&payload[at + 3], true));
    message += body;
    bodies.push_back({at + 5, at + 5 + body.size()});
  }
  const ByteRange names = NamesInHello(message);
  size_t before = 0;
  for (const ByteRange& body : bodies) {
    const size_t after = before + body.end - body.begin;
    const size_t begin = std::max(names.begin, before);
    const size_t end = std::min(names.end, after);
    if (begin < end) found(body.begin + begin - before, end - begin);
    before = after;
  }
}

// Without the hello's start, the extension is known by its three lengths, which must agree, and by
// a printable name.
template <typename Found>
void FindByShape(std::string_view payload, const Found& found) {
  const auto word = [&](size_t at) -> size_t { return Load<uint16_t>(&payload[at], true); };
  for (size_t at = 0; at + kNamePrefix < payload.size(); ++at) {
    if (word(at) != 0) continue;
    const size_t size = word(at + 7);
    if (word(at + 2) != size + 5 || word(at + 4) != size + 3 || payload[at + 6] != 0) continue;
    const std::string_view name = payload.substr(at + kNamePrefix, size);
    if (std::all_of(name.begin(), name.end(), [](char c) { return c > ' ' && c <= '~'; })) {
      found(at + kNamePrefix, name.size());
    }
  }
}

}  // namespace

void HeaderWalk::LocateServerName(size_t at) {
  if (!Has(at, kNamePrefix + 1)) return;
  const std::string_view payload(data_ + at, end_ - at);
  const auto found = [&](size_t begin, size_t size) { Locate(kMaskSni, at + begin, size); };
  const bool is_tcp = out_->protocol == kTcp;
  const bool is_dtls = out_->protocol == kUdp && StartsWith(payload, "\x16\xfe");
  if (is_tcp && StartsWith(payload, "\x16\x03") && payload[5] == 1) {
    FindInRecords(payload, found);
  } else if (is_dtls || (is_tcp && !StartsWith(payload, "\x17\x03\x03"))) {
    FindByShape(payload, found);
  }
}

}  // namespace tfext::capture
