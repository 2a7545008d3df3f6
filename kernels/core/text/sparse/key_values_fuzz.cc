#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/input/text_testing.h"
#include "kernels/core/text/sparse/key_values.h"

namespace tfext::text {
namespace {

void Check(std::string_view text) {
  for (const KeyKind kind : {KeyKind::kInteger, KeyKind::kHex, KeyKind::kHash}) {
    KeyFormat format = {kind, static_cast<int64_t>(text.size() % 2 * 1000),
                        text.size() % 3 == 0 ? ' ' : ',', ':'};
    if (text.size() % 5 == 0) format.colon.reset();
    const auto outcome = [&](Vectors vectors) {
      format.vectors = vectors;
      return Outcome(text, [&] { return NewKeyValuesParser(format); }, {KeyValuesOutput()});
    };
    const auto expected = outcome(kNoVectors);
    for (const Vectors most : {kAvx2, kAvx512}) {
      Require(outcome(BestVectors(most)) == expected, "the vector code equals its twin");
    }
  }
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {"18446744073709551615:0.5,7,3:-1e3, 4 : 2,", "05db9164:1 0xff  12\r\n", "a:b:2,-5,12,6:1",
          "9:1,8:-2.5,77:3,6:.44,5:555,4:6,3:7", "12,5,999,0,7,31,31,2147483648,2,18"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
