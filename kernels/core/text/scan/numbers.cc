#include "kernels/core/text/scan/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace tfext::text {
namespace {

// Whether a well-formed, non-zero decimal is below 1, however long its exponent.
bool IsBelowOne(std::string_view token) {
  const size_t mark = std::min(token.find_first_of("eE"), token.size());
  const std::string_view digits = token.substr(0, mark);
  const auto point = static_cast<int64_t>(std::min(digits.find('.'), digits.size()));
  const auto first = static_cast<int64_t>(digits.find_first_of("123456789"));
  constexpr int64_t kBeyondAnyLength = int64_t{1} << 48U;
  int64_t exponent = 0;
  for (const char c : token.substr(mark)) {
    if (c >= '0' && c <= '9') exponent = std::min(exponent * 10 + (c - '0'), kBeyondAnyLength);
  }
  if (token.find('-', mark) != std::string_view::npos) exponent = -exponent;
  return point - first + exponent <= 0;
}

constexpr uint8_t kNotHex = 16;

constexpr std::array<uint8_t, 256> kHexDigits = [] {
  std::array<uint8_t, 256> digits{};
  for (uint8_t& digit : digits) digit = kNotHex;
  for (uint8_t i = 0; i < 10; ++i) digits['0' + i] = i;
  for (uint8_t i = 0; i < 6; ++i) digits['a' + i] = digits['A' + i] = 10 + i;
  return digits;
}();

}  // namespace

template <typename T>
NumberError ParseNumber(std::string_view token, T* value) {
  // from_chars takes no plus sign, and would take "nan(anything)".
  if (token.size() > 1 && token[0] == '+' && token[1] != '-') token.remove_prefix(1);
  if (token.empty() || token.back() == ')') return NumberError::kMalformed;
  const char* const end = token.data() + token.size();
  const std::from_chars_result result = std::from_chars(token.data(), end, *value);
  if (result.ptr != end) return NumberError::kMalformed;
  if (result.ec == std::errc()) return NumberError::kNone;
  if (std::is_integral_v<T> || !IsBelowOne(token)) return NumberError::kOutOfRange;
  *value = token[0] == '-' ? -T{0} : T{0};
  return NumberError::kNone;
}

template NumberError ParseNumber(std::string_view, int32_t*);
template NumberError ParseNumber(std::string_view, int64_t*);
template NumberError ParseNumber(std::string_view, uint64_t*);
template NumberError ParseNumber(std::string_view, float*);
template NumberError ParseNumber(std::string_view, double*);

NumberError ParseHex(std::string_view token, uint64_t* value) {
  if (token.size() > 2 && token[0] == '0' && (token[1] == 'x' || token[1] == 'X')) {
    token.remove_prefix(2);
  }
  uint64_t number = 0;
  uint64_t lost = 0;
  unsigned seen = 0;
  for (const char c : token) {
    const unsigned digit = kHexDigits[static_cast<uint8_t>(c)];
    lost |= number >> 60U;
    number = number << 4U | digit;
    seen |= digit;
  }
  if (token.empty() || seen >= kNotHex) return NumberError::kMalformed;
  *value = number;
  return lost == 0 ? NumberError::kNone : NumberError::kOutOfRange;
}

std::string HexProblem(std::string_view token, NumberError error) {
  return Quoted(token) +
         (error == NumberError::kMalformed ? " is not hexadecimal" : " overflows 64 bits");
}

}  // namespace tfext::text
