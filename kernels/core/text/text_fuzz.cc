#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/numbers.h"
#include "kernels/core/text/sparse_rows.h"

namespace tfext {
namespace {

template <typename T>
void Check(std::string_view text) {
  T quick{};
  T general{};
  if (const char* end = ParsePlainNumber(text.begin(), text.end(), &quick)) {
    const NumberError error = ParseNumber(text.substr(0, end - text.begin()), &general);
    Require(error == NumberError::kNone && quick == general, "the fast path equals from_chars");
  }
  for (const RowSyntax syntax : {RowSyntax::kIds, RowSyntax::kKeyValues, RowSyntax::kValues}) {
    const auto duplicates = static_cast<Duplicates>(text.size() % 4);
    SparseRows<T> rows;
    if (!rows.Parse({text}, {syntax, text.size() % 3 == 0 ? ' ' : ',', 1000, duplicates}, {})
             .ok()) {
      continue;
    }
    std::vector<T> matrix(rows.width());
    rows.WriteDense(matrix.data(), {});
  }
}

}  // namespace

std::vector<std::string> StartingInputs() {
  return {"3:0.25, 1:-7e-2,3:2147483647,", "12 5  999\r\n", "-17.0659957802,.5", "16777217.0"};
}

}  // namespace tfext

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(size == 0 ? "" : reinterpret_cast<const char*>(data), size);
  tfext::Check<int32_t>(text);
  tfext::Check<int64_t>(text);
  tfext::Check<float>(text);
  tfext::Check<double>(text);
  return 0;
}
