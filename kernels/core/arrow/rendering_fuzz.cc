// Any bits that an Arrow buffer holds become text that fits its room and says the same.

#include <charconv>
#include <cmath>
#include <ctime>

#include "kernels/core/arrow/rendering.h"
#include "kernels/core/base/bytes.h"
#include "kernels/core/testing/fuzzing.h"

namespace tfext::arrow {
namespace {

template <typename Render>
std::string Rendered(const Render& render) {
  std::vector<char> room(kMaxRendered);
  return {room.data(), render(room.data())};
}

template <typename T>
void CheckFloat(T number) {
  const std::string text = Rendered([&](char* out) { return RenderFloat(number, out); });
  T read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  Require(std::isnan(number) ? std::isnan(read) : read == number, "a float reads back the same");
}

void CheckDecimal(__int128_t digits, int scale) {
  const std::string text = Rendered([&](char* out) { return RenderDecimal(digits, scale, out); });
  __uint128_t read = 0;
  for (const char c : text) read = c >= '0' ? 10 * read + (c - '0') : read;
  auto expected = static_cast<__uint128_t>(digits);
  for (int i = scale; i < 0; ++i) expected *= 10;
  Require((text[0] == '-' ? -read : read) == expected, "a decimal has its digits");
  Require(scale <= 0 || text[text.size() - 1 - scale] == '.', "a decimal has its places");
}

void CheckTimestamp(int64_t count, int places) {
  const std::string text = Rendered([&](char* out) { return RenderTimestamp(count, places, out); });
  std::time_t seconds = count;
  for (int i = 0; i < places; ++i) seconds = seconds / 10 - (seconds % 10 < 0 ? 1 : 0);
  std::tm parts{};
  if (gmtime_r(&seconds, &parts) == nullptr || parts.tm_year < -900 || parts.tm_year > 8000) return;
  char expected[32];
  const size_t size = std::strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S", &parts);
  Require(StartsWith(text, {expected, size}), "a timestamp equals gmtime's");
}

}  // namespace
}  // namespace tfext::arrow

std::vector<std::string> tfext::StartingInputs() {
  return {std::string(18, '\0'), std::string(18, '\xff'), "0123456789abcdefgh"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace arrow = tfext::arrow;
  using tfext::Load;
  if (size < 18) return 0;
  const char* const bytes = reinterpret_cast<const char*>(data);
  arrow::CheckFloat(Load<float>(bytes));
  arrow::CheckFloat(Load<double>(bytes));
  arrow::CheckDecimal(Load<__int128_t>(bytes),
                      data[16] % (2 * arrow::kMaxScale + 1) - arrow::kMaxScale);
  arrow::CheckTimestamp(Load<int64_t>(bytes) >> data[16] % 64, data[17] % 4 * 3);
  return 0;
}
