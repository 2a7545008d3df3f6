#include "kernels/core/capture/names/dns.h"

#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::capture {

bool ReadDnsQuestion(std::string_view message, std::string* name) {
  constexpr size_t kMaxLabel = 63;
  constexpr size_t kMaxName = 253;
  Cursor rest(message, /*big_endian=*/true);
  rest.Take(4);  // The identifier and the flags.
  if (rest.Read<uint16_t>() == 0) return false;
  rest.Take(6);  // The counts of the other sections.
  std::string text;
  while (const size_t size = rest.Read<uint8_t>()) {
    if (!text.empty()) text += '.';
    text += rest.Take(size);
    // A larger size is a pointer, and the first name has nothing to point back to.
    if (size > kMaxLabel || text.size() > kMaxName) return false;
  }
  rest.Take(4);  // The type and the class.
  if (rest.ok()) *name = std::move(text);
  return rest.ok();
}

Message ReadDnsStream(std::string_view stream, std::string* name) {
  Cursor rest(stream, /*big_endian=*/true);
  const std::string_view message = rest.Take(rest.Read<uint16_t>());
  if (!rest.ok()) return Message::kIncomplete;
  return ReadDnsQuestion(message, name) ? Message::kWhole : Message::kMalformed;
}

}  // namespace tfext::capture
