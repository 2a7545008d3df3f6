#include "kernels/core/text/scan/unicode.h"

#include <clocale>
#include <cstdint>
#include <cwctype>

#include "kernels/core/base/bytes.h"

namespace tfext::text {
namespace {

// A byte that starts no character is this plus its value.
constexpr char32_t kStrayByte = 0x110000;

char32_t TakeCharacter(std::string_view* text) {
  const auto lead = static_cast<uint8_t>(text->front());
  text->remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t tail = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  bool valid = lead >= 0xc0 && lead < 0xf8 && text->size() >= tail;
  char32_t code = lead & (0x3fU >> tail);
  for (size_t i = 0; valid && i < tail; ++i) {
    valid = ((*text)[i] & 0xc0) == 0x80;
    code = code << 6U | ((*text)[i] & 0x3f);
  }
  constexpr char32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
  if (!valid || code < kLeast[tail] || code >= kStrayByte || code >> 11U == 0xd800 >> 11U) {
    return kStrayByte + lead;
  }
  text->remove_prefix(tail);
  return code;
}

}  // namespace

bool IsAscii(std::string_view text) {
  using Words [[gnu::vector_size(16)]] = uint64_t;
  Words bits = {};
  size_t at = 0;
#pragma GCC unroll 4
  for (; at + sizeof bits <= text.size(); at += sizeof bits) bits |= Load<Words>(&text[at]);
  for (; at < text.size(); ++at) bits[0] |= static_cast<uint8_t>(text[at]);
  return ((bits[0] | bits[1]) & 0x8080808080808080U) == 0;
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    if (TakeCharacter(&text) >= kStrayByte) return false;
  }
  return true;
}

std::u32string Folded(std::string_view text) {
  // Not the process's locale, which would make the result depend on the environment.
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::u32string folded;
  while (!text.empty()) {
    char32_t code = TakeCharacter(&text);
    if (code >= 'A' && code <= 'Z') code += 'a' - 'A';
    if (code >= 0x80 && unicode != nullptr) code = towlower_l(towupper_l(code, unicode), unicode);
    folded += code;
  }
  return folded;
}

}  // namespace tfext::text
