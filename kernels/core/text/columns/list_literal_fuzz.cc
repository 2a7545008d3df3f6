#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/columns/list_literal.h"

namespace tfext::text {
namespace {

void Check(std::string_view text) {
  for (const char delimiter : {',', ' ', '|'}) {
    ListLiteral literal(delimiter, ':');
    if (literal.Read(text) != ListLiteral::Result::kList) continue;
    const std::string items = literal.items();
    Require(items.size() <= text.size(), "a list does not grow");
    std::string again = "[";
    for (size_t i = 0; i < items.size(); ++i) {
      if (i == 0 || items[i - 1] == ListLiteral::kItemEnd) again += '\'';
      if (items[i] == '\'' || items[i] == '\\') again += '\\';
      again += items[i] == ListLiteral::kItemEnd ? "', " : std::string(1, items[i]);
    }
    Require(literal.Read(again + "]") == ListLiteral::Result::kList && literal.items() == items,
            "the items, quoted and listed, read as themselves");
  }
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {"[3, None, np.int64(17)]", "[ 3 ... \n 17]", R"(['a' "b\'\x7f\ud83d\ude00"])",
          R"({a b,"c",NULL})",       "c(1, 2)",        "{'a': 0.5, 3: 1}",
          "[('a', 1), [2, 3]]"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
