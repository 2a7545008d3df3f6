#include "kernels/core/arrow/rendering.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>
#include <utility>

namespace tfext::arrow {
namespace {

// With zeros in front, up to `width`.
template <typename T>
char* RenderDigits(T number, int width, char* out) {
  char* const start = out;
  for (; number != 0 || out - start < width; number /= 10) {
    *out++ = static_cast<char>('0' + number % 10);
  }
  std::reverse(start, out);
  return out;
}

// The quotient rounded down, and what is left.
std::pair<int64_t, int64_t> Divide(int64_t number, int64_t by) {
  const int64_t rest = number % by;
  return rest < 0 ? std::pair(number / by - 1, rest + by) : std::pair(number / by, rest);
}

}  // namespace

template <typename T>
char* RenderFloat(T number, char* out) {
  if (std::isnan(number)) return std::copy_n("nan", 3, out);
  const T size = std::abs(number);
  if (size != 0 && (size < T(1e-4) || size >= T(1e16))) {
    return std::to_chars(out, out + kMaxRendered, number, std::chars_format::scientific).ptr;
  }
  char* const end = std::to_chars(out, out + kMaxRendered, number, std::chars_format::fixed).ptr;
  return std::find(out, end, '.') == end ? std::copy_n(".0", 2, end) : end;
}

template char* RenderFloat(float, char*);
template char* RenderFloat(double, char*);

char* RenderDecimal(__int128_t digits, int scale, char* out) {
  if (digits < 0) *out++ = '-';
  const auto bits = static_cast<__uint128_t>(digits);
  out = RenderDigits(digits < 0 ? -bits : bits, std::max(scale, 0) + 1, out);
  if (scale <= 0) return std::fill_n(out, digits == 0 ? 0 : -scale, '0');
  std::copy_backward(out - scale, out, out + 1);
  out[-scale] = '.';
  return out + 1;
}

char* RenderUuid(const char* bytes, char* out) {
  for (int i = 0; i < 16; ++i) {
    if (i >= 4 && i <= 10 && i % 2 == 0) *out++ = '-';
    *out++ = "0123456789abcdef"[static_cast<uint8_t>(bytes[i]) / 16];
    *out++ = "0123456789abcdef"[static_cast<uint8_t>(bytes[i]) % 16];
  }
  return out;
}

char* RenderDate(int64_t days, char* out) {
  // Counts from 1 March of the year 0, so that a leap day ends its year, century and 400 years.
  auto [cycles, day] = Divide(days + 719468, 146097);
  int64_t year = 400 * cycles;
  for (const auto& [years, length, most] :
       {std::tuple(100, 36524, 3), std::tuple(4, 1461, 24), std::tuple(1, 365, 3)}) {
    const int64_t count = std::min<int64_t>(day / length, most);
    year += count * years;
    day -= count * length;
  }
  int month = 3;
  for (const int length : {31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31}) {
    if (day < length) break;
    day -= length;
    ++month;
  }
  if (month > 12) ++year;
  if (year < 0) *out++ = '-';
  *(out = RenderDigits(std::abs(year), 4, out)) = '-';
  *(out = RenderDigits((month - 1) % 12 + 1, 2, out + 1)) = '-';
  return RenderDigits(day + 1, 2, out + 1);
}

char* RenderTimestamp(int64_t count, int places, char* out) {
  int64_t unit = 1;
  for (int i = 0; i < places; ++i) unit *= 10;
  auto [seconds, fraction] = Divide(count, unit);
  const auto [days, second] = Divide(seconds, 86400);
  *(out = RenderDate(days, out)) = 'T';
  *(out = RenderDigits(second / 3600, 2, out + 1)) = ':';
  *(out = RenderDigits(second / 60 % 60, 2, out + 1)) = ':';
  out = RenderDigits(second % 60, 2, out + 1);
  if (fraction == 0) return out;
  // The same moment is the same text in any unit.
  for (; fraction % 1000 == 0; fraction /= 1000) places -= 3;
  *out = '.';
  return RenderDigits(fraction, places, out + 1);
}

}  // namespace tfext::arrow
