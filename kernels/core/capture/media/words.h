// Takes the lines of SIP and SDP apart.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_WORDS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_WORDS_H_

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tfext::capture {

inline std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

// Removes the text up to and including `delimiter`, and returns it trimmed.
inline std::string_view TakeUntil(char delimiter, std::string_view* text) {
  const std::string_view front = text->substr(0, text->find(delimiter));
  text->remove_prefix(std::min(front.size() + 1, text->size()));
  return Trimmed(front);
}

inline std::string_view TakeWord(std::string_view* text) {
  *text = Trimmed(*text);
  return TakeUntil(' ', text);
}

// Compares without regard to case.
inline bool IsWord(std::string_view text, std::string_view word) {
  const auto lower = [](char each) { return each >= 'A' && each <= 'Z' ? each - 'A' + 'a' : each; };
  return std::equal(text.begin(), text.end(), word.begin(), word.end(),
                    [&](char one, char other) { return lower(one) == lower(other); });
}

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The value of `name` in "a=1; b=2", or nothing.
inline std::string_view ParameterIn(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    std::string_view parameter = TakeUntil(';', &list);
    if (IsWord(TakeUntil('=', &parameter), name)) return Trimmed(parameter);
  }
  return {};
}

// The bytes that base64 stands for, with or without its padding. Empty if it is something else.
inline std::string FromBase64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  size_t bits = 0;
  size_t count = 0;
  for (const char digit : text.substr(0, text.find_last_not_of('=') + 1)) {
    const size_t value = kDigits.find(digit);
    if (value == std::string_view::npos) return {};
    bits = bits << 6U | value;
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

inline std::optional<uint32_t> NumberIn(std::string_view text, uint32_t maximum) {
  uint32_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number > maximum) return std::nullopt;
  return number;
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_WORDS_H_
