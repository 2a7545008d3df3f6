// Decimal text to numbers: correctly rounded, and the same in every locale.

#ifndef KERNELS_CORE_TEXT_SCAN_NUMBERS_H_
#define KERNELS_CORE_TEXT_SCAN_NUMBERS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "kernels/core/base/status.h"

namespace tfext::text {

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

// Narrowing a correctly rounded double goes wrong only from exactly halfway between two floats.
constexpr int64_t kBitsBeyondFloat = 0x1fffffff;
constexpr int64_t kHalfwayBits = 0x10000000;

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

// All that are exact.
inline constexpr double kPowersOfTen[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

}  // namespace numbers_internal

// Parses the plain number at `at` (a minus sign, digits, a point, a small exponent) and returns
// where it ends. Returns null if it is not that simple; ParseNumber() then decides.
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
    if (count == 0 || count > kMaxDigits || digits > uint64_t{std::numeric_limits<T>::max()} ||
        (negative && std::is_unsigned_v<T>)) {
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
    if (count == 0 || count > kMaxDigits || digits > (uint64_t{1} << 53U)) return nullptr;
    if (end - at > 1 && (*at == 'e' || *at == 'E')) {
      const char* const first = at + (at[1] == '-' || at[1] == '+' ? 2 : 1);
      const bool down = at[1] == '-';
      uint64_t exponent = 0;
      at = TakeDigits(first, end, &exponent);
      if (at == first || at - first > 3) return nullptr;
      decimals += static_cast<ptrdiff_t>(down ? exponent : -exponent);
      if (decimals < -22 || decimals > 22) return nullptr;
    }
    // Both operands are exact doubles, so the result is correctly rounded (Clinger, 1990). It is
    // below 2^53 * 10^22, and so within the range of a float.
    const auto whole = static_cast<double>(static_cast<int64_t>(digits));
    const double scaled = decimals >= 0 ? whole / numbers_internal::kPowersOfTen[decimals]
                                        : whole * numbers_internal::kPowersOfTen[-decimals];
    uint64_t bits = 0;
    std::memcpy(&bits, &scaled, sizeof bits);
    if (std::is_same_v<T, float> && (bits & kBitsBeyondFloat) == kHalfwayBits) return nullptr;
    // Signs are random in real data, and a branch on them would be mispredicted.
    bits |= uint64_t{negative} << 63U;
    double result = 0;
    std::memcpy(&result, &bits, sizeof result);
    *value = static_cast<T>(result);
  }
  return at;
}

// ParseNumber(), by way of ParsePlainNumber().
template <typename T>
inline NumberError ParseNumberQuickly(std::string_view token, T* value) {
  const char* const end = token.data() + token.size();
  if (!token.empty() && ParsePlainNumber(token.data(), end, value) == end)
    return NumberError::kNone;
  return ParseNumber(token, value);
}

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_NUMBERS_H_
