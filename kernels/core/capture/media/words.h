// Takes the lines of SIP and SDP apart.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_WORDS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_WORDS_H_

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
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

// Compares without regard to case. `word` is in lower case.
inline bool IsWord(std::string_view text, std::string_view word) {
  return std::equal(text.begin(), text.end(), word.begin(), word.end(), [](char given, char lower) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == lower;
  });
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
