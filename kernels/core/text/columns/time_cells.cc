#include "kernels/core/text/columns/time_cells.h"

#include <algorithm>
#include <clocale>
#include <ctime>

#include "kernels/core/base/bytes.h"

namespace tfext::text {
namespace {

struct CivilTime {
  int year = 0;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int64_t nanoseconds = 0;
  // Seconds east of Greenwich.
  int64_t offset = 0;
};

// timegm() would take a lock, and turn 30 February into a day in March.
std::optional<Instant> ToInstant(const CivilTime& time) {
  constexpr int kDaysBefore[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
  if (time.year < 1 || time.month < 1 || time.month > 12) return std::nullopt;
  const bool is_leap = time.year % 4 == 0 && (time.year % 100 != 0 || time.year % 400 == 0);
  const auto days_before = [&](int month) {
    return kDaysBefore[month - 1] + (is_leap && month > 2 ? 1 : 0);
  };
  if (time.day < 1 || time.day > days_before(time.month + 1) - days_before(time.month) ||
      time.hour > 23 || time.minute > 59 || time.second > 60) {
    return std::nullopt;
  }
  constexpr int64_t kDaysBefore1970 = 719162;
  const int64_t years = time.year - 1;
  const int64_t days = years * 365 + years / 4 - years / 100 + years / 400 +
                       days_before(time.month) + time.day - 1 - kDaysBefore1970;
  return Instant{((days * 24 + time.hour) * 60 + time.minute) * 60 + time.second - time.offset,
                 time.nanoseconds};
}

// Takes the parts of a time from the front of a text.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool AtDigit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool Take(std::string_view text) {
    if (!StartsWith(rest_, text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool Digits(int count, int* number) {
    for (*number = 0; count > 0 && AtDigit(); --count, rest_.remove_prefix(1)) {
      *number = *number * 10 + (rest_[0] - '0');
    }
    return count == 0;
  }

  // Digits beyond the ninth are dropped.
  bool Fraction(int64_t* nanoseconds) {
    if (!AtDigit()) return false;
    *nanoseconds = 0;
    for (int64_t worth = 100'000'000; AtDigit(); worth /= 10, rest_.remove_prefix(1)) {
      *nanoseconds += worth * (rest_[0] - '0');
    }
    return true;
  }

  bool Utc() { return Take("Z") || Take("z") || Take("UTC") || Take("GMT"); }

  bool Date(CivilTime* time) {
    if (!Digits(4, &time->year)) return false;
    const std::string_view mark = Take("-") ? "-" : Take("/") ? "/" : "";
    return Digits(2, &time->month) && Take(mark) && Digits(2, &time->day);
  }

  bool Clock(CivilTime* time) {
    if (!Digits(2, &time->hour)) return false;
    if (!Take(":") && !AtDigit()) return true;
    if (!Digits(2, &time->minute)) return false;
    if (!Take(":") && !AtDigit()) return true;
    if (!Digits(2, &time->second)) return false;
    return !(Take(".") || Take(",")) || Fraction(&time->nanoseconds);
  }

  bool Offset(CivilTime* time) {
    if (Utc()) return true;
    const bool is_west = Take("-");
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    if (!(is_west || Take("+")) || !Digits(2, &hours)) return false;
    if ((Take(":") || AtDigit()) && !Digits(2, &minutes)) return false;
    // The zones of the 19th century have seconds.
    if (Take(":") && !Digits(2, &seconds)) return false;
    time->offset = int64_t{is_west ? -1 : 1} * ((hours * 60 + minutes) * 60 + seconds);
    return hours < 24 && minutes < 60 && seconds < 60;
  }

 private:
  std::string_view rest_;
};

// Returns how many bytes of the text fit the format, if they do.
std::optional<size_t> Match(const std::string& text, const std::string& format, std::tm* parts) {
  static locale_t const kLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  *parts = {};
  parts->tm_mday = 1;
  const char* const end = strptime_l(text.c_str(), format.c_str(), parts, kLocale);
  return end == nullptr ? std::nullopt : std::optional<size_t>(end - text.c_str());
}

}  // namespace

std::optional<Instant> ReadIsoTime(std::string_view text) {
  TimeScanner scanner(text);
  CivilTime time;
  if (!scanner.Date(&time)) return std::nullopt;
  if (scanner.Take(" ") || scanner.Take("T") || scanner.Take("t")) {
    if (!scanner.Clock(&time)) return std::nullopt;
    scanner.Take(" ");
    if (!scanner.rest().empty() && !scanner.Offset(&time)) return std::nullopt;
  }
  return scanner.rest().empty() ? ToInstant(time) : std::nullopt;
}

Status TimeFormat::Check() const {
  constexpr std::string_view kDirectives = "aAbBcdDefFhHIjmMpRsSTxXyYzZ%";
  if (format_.find('%') == std::string::npos || format_.find('\0') != std::string::npos) {
    return InvalidArgument("format must be one of strptime, such as '%d/%m/%Y %H:%M', got ",
                           Quoted(format_));
  }
  for (size_t at = 0; (at = format_.find('%', at)) != std::string::npos; at += 2) {
    if (kDirectives.find(format_[at + 1]) != std::string_view::npos) continue;
    return InvalidArgument("format has ", Quoted(format_.substr(at, 2)),
                           ", and after a % it can have only one of ", kDirectives);
  }
  return {};
}

std::optional<Instant> TimeFormat::Read(std::string_view text) const {
  // strptime lacks %f, and passes over any zone's name for %Z. So the parts for those two are read
  // here and cut out.
  std::string rest(text);
  std::string format;
  std::tm parts = {};
  int64_t nanoseconds = 0;
  for (size_t at = 0; at < format_.size(); ++at) {
    const char directive = format_[at] == '%' ? format_[++at] : '\0';
    if (directive != 'f' && directive != 'Z') {
      if (directive != '\0') format += '%';
      format += format_[at];
      continue;
    }
    const std::optional<size_t> start = Match(rest, format, &parts);
    if (!start) return std::nullopt;
    TimeScanner scanner(std::string_view(rest).substr(*start));
    if (!(directive == 'f' ? scanner.Fraction(&nanoseconds) : scanner.Utc())) return std::nullopt;
    rest.erase(*start, rest.size() - *start - scanner.rest().size());
  }
  // strptime takes the 26 of 03/04/26 for a year of the first century.
  constexpr int kFirstYear = 1000;
  if (Match(rest, format, &parts) != rest.size() || parts.tm_year < kFirstYear - 1900 ||
      parts.tm_year > 9999 - 1900) {
    return std::nullopt;
  }
  return ToInstant({parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                    parts.tm_min, parts.tm_sec, nanoseconds, parts.tm_gmtoff});
}

}  // namespace tfext::text
