#include <ctime>

#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/columns/time_cells.h"

namespace tfext::text {
namespace {

void Check(std::string_view input) {
  const size_t bar = input.find('|');
  const std::string_view text = input.substr(0, bar);
  std::optional<Instant> time = ReadIsoTime(text);
  if (bar != std::string_view::npos) {
    const TimeFormat format(std::string(input.substr(bar + 1)));
    if (format.Check().ok()) time = format.Read(text);
  }
  if (!time) return;
  Require(time->nanoseconds >= 0 && time->nanoseconds < 1'000'000'000, "a fraction is below one");
  const std::time_t seconds = time->seconds;
  std::tm parts = {};
  gmtime_r(&seconds, &parts);
  if (parts.tm_year < 1000 - 1900 || parts.tm_year > 9999 - 1900) return;
  char printed[32];
  const std::optional<Instant> again =
      ReadIsoTime({printed, std::strftime(printed, sizeof printed, "%FT%T", &parts)});
  Require(again && again->seconds == time->seconds, "the calendar is the C library's");
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {"2024-02-29 23:59:59.123456789+05:30", "19691231T235960,5Z", "1900/03/01",
          "4 Mar 26 5:06:07.25 PM UTC|%d %b %y %I:%M:%S.%f %p %Z", "2026 366 -0130%|%Y %j %z%%"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
