#include <map>

#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/columns/column_survey.h"

namespace tfext::text {
namespace {

void Check(std::string_view text) {
  const NumberStyle style = {text.size() % 3 == 0 ? ',' : '.', {}, {"NA"}};
  const std::optional<char> delimiter = text.size() % 7 == 0 ? std::optional('|') : std::nullopt;
  ColumnSurvey exact(style, delimiter, true, SIZE_MAX);
  ColumnSurvey small(style, delimiter, true, 200 + text.size() % 200);
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    exact.Add(text.substr(0, end));
    small.Add(text.substr(0, end));
  }
  Require(exact.Summary().Find("kind")->Repr() == small.Summary().Find("kind")->Repr(),
          "memory does not change the kind");
  std::map<std::string_view, int64_t> found;
  for (const auto& entry : small.words().MostFrequent(1, SIZE_MAX)) found.insert(entry);
  for (const auto& [word, count] : exact.words().MostFrequent(1, SIZE_MAX)) {
    Require(found[word] <= count && found[word] + small.words().error() >= count,
            "a count is within the stated error");
  }
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {
      "1\n-2\nNA\n18446744073709551615", "1.5\ninf\nnan\n1e3", "True\nf\n",
      "2026-03-04\n2026-03-04 05:06Z",   "[a, b]\n{'a': 1}",   "a\nb\na\nc\nd\na\ne\nf\ng|h\nb"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
