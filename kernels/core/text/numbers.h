// Decimal text to numbers: correctly rounded, and the same in every locale.

#ifndef KERNELS_CORE_TEXT_NUMBERS_H_
#define KERNELS_CORE_TEXT_NUMBERS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "kernels/core/base/status.h"

namespace tfext {

enum class NumberError { kNone, kMalformed, kOutOfRange };

// Parses the whole of `token`. T is int32_t, int64_t, uint64_t, float or double. A finite number
// too large for T is out of range; one too small rounds to zero.
template <typename T>
NumberError ParseNumber(std::string_view token, T* value);

// The same for hexadecimal digits, with or without 0x.
NumberError ParseHex(std::string_view token, uint64_t* value);

// Says what is wrong with a token that was to be a T.
template <typename T>
std::string NumberProblem(std::string_view token, NumberError error) {
  if (error == NumberError::kMalformed) {
    const char* const integer = std::is_signed_v<T> ? "an integer" : "an unsigned integer";
    return Cat(Quoted(token), " is not ", std::is_integral_v<T> ? integer : "a number");
  }
  const char* const integer = std::is_signed_v<T> ? "int" : "uint";
  return Cat(Quoted(token), " overflows ", std::is_integral_v<T> ? integer : "float",
             8 * sizeof(T));
}

std::string HexProblem(std::string_view token, NumberError error);

// Whether narrowing a correctly rounded double to T could go wrong: only from exactly halfway
// between two floats.
template <typename T>
inline bool RoundsTwice(double value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return std::is_same_v<T, float> && (bits & 0x1fffffffU) == 0x10000000U;
}

namespace numbers_internal {

// Appends digits to `*number`, wrapping on overflow, and returns where they end.
inline const char* TakeDigits(const char* at, const char* end, uint64_t* number) {
  uint64_t sum = *number;
  for (; at != end; ++at) {
    const auto digit = static_cast<uint8_t>(*at - '0');
    if (digit > 9) break;
    sum = sum * 10 + digit;
  }
  *number = sum;
  return at;
}

inline constexpr double kPowersOfTen[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                          1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

}  // namespace numbers_internal

// Parses the plain number at `at` (a minus sign, digits, a point) and returns where it ends.
// Returns null if it is not that simple; ParseNumber() then decides.
template <typename T>
inline const char* ParsePlainNumber(const char* at, const char* end, T* value) {
  using numbers_internal::TakeDigits;
  constexpr ptrdiff_t kMaxDigits = 18;
  const bool negative = at != end && *at == '-';
  const char* const start = at + negative;
  uint64_t digits = 0;
  at = TakeDigits(start, end, &digits);
  ptrdiff_t count = at - start;
  if constexpr (std::is_integral_v<T>) {
    if (count == 0 || count > kMaxDigits || digits > uint64_t{std::numeric_limits<T>::max()}) {
      return nullptr;
    }
    *value = negative ? -static_cast<T>(digits) : static_cast<T>(digits);
  } else {
    ptrdiff_t decimals = 0;
    if (at != end && *at == '.') {
      const char* const fraction = at + 1;
      at = TakeDigits(fraction, end, &digits);
      decimals = at - fraction;
      count += decimals;
    }
    // Both operands are exact doubles, so their quotient is correctly rounded (Clinger, 1990).
    if (count == 0 || count > kMaxDigits || digits > (uint64_t{1} << 53U)) return nullptr;
    const double quotient = static_cast<double>(static_cast<int64_t>(digits)) /
                            numbers_internal::kPowersOfTen[decimals];
    if (RoundsTwice<T>(quotient)) return nullptr;
    uint64_t bits = 0;
    std::memcpy(&bits, &quotient, sizeof bits);
    // Signs are random in real data, and a branch on them would be mispredicted.
    bits |= uint64_t{negative} << 63U;
    double result = 0;
    std::memcpy(&result, &bits, sizeof result);
    *value = static_cast<T>(result);
  }
  return at;
}

// ParseNumber(), by way of ParsePlainNumber(). T is signed.
template <typename T>
inline NumberError ParseNumberQuickly(std::string_view token, T* value) {
  const char* const end = token.data() + token.size();
  if (!token.empty() && ParsePlainNumber(token.data(), end, value) == end)
    return NumberError::kNone;
  return ParseNumber(token, value);
}

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_NUMBERS_H_
