#include "kernels/core/base/status.h"

#include <cerrno>
#include <cstdint>
#include <new>
#include <system_error>

namespace tfext {
namespace {

// The length of the well-formed multi-byte character at the front (RFC 3629), or 0.
size_t CharacterLength(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (bytes.size() < length) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    if ((byte & 0xc0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3fU);
  }
  const uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return code < least || code > 0x10ffff || surrogate ? 0 : length;
}

}  // namespace

std::string Quoted(std::string_view bytes, size_t limit) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text = "\"";
  size_t at = 0;
  while (at < bytes.size() && at < limit) {
    if (const size_t length = CharacterLength(bytes.substr(at))) {
      text += bytes.substr(at, length);
      at += length;
      continue;
    }
    const auto byte = static_cast<uint8_t>(bytes[at++]);
    if (byte < 0x20 || byte >= 0x7f) {
      text += {'\\', 'x', kHex[byte >> 4U], kHex[byte & 15U]};
    } else {
      if (byte == '"' || byte == '\\') text += '\\';
      text += static_cast<char>(byte);
    }
  }
  return text + (at < bytes.size() ? "\"..." : "\"");
}

Status CurrentException() try { throw; } catch (const std::bad_alloc&) {
  return {Code::kResourceExhausted, "out of memory"};
} catch (const std::exception& error) {
  return {Code::kUnknown, error.what()};
}

Status SystemError(std::string_view path) {
  const int number = errno;
  Code code = Code::kUnknown;
  if (number == ENOENT || number == ENOTDIR) code = Code::kNotFound;
  if (number == EACCES || number == EPERM || number == EROFS) code = Code::kPermissionDenied;
  for (const int scarce : {ENOSPC, EDQUOT, EFBIG, EMFILE, ENFILE, ENOMEM}) {
    if (number == scarce) code = Code::kResourceExhausted;
  }
  return {code, Cat(path, ": ", std::generic_category().message(number)), number};
}

}  // namespace tfext
