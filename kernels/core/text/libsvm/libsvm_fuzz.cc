#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/input/text_testing.h"
#include "kernels/core/text/libsvm/libsvm.h"

namespace tfext::text {
namespace {

void Check(std::string_view text) {
  const size_t choice = text.size();
  LibsvmOptions options = {choice % 3 == 0 ? kWidestInBatch : 1000,
                           static_cast<int64_t>(choice % 2),
                           choice % 5 < 2,
                           false,
                           static_cast<Duplicates>(choice / 2 % 4),
                           choice % 7 < 3 ? batch::Type::kFloat64 : batch::Type::kFloat32};
  for (const bool ffm : {false, true}) {
    options.ffm = ffm;
    const auto results = [&](Vectors vectors, size_t block_bytes) {
      options.vectors = vectors;
      const TextSourceOptions source = {"", block_bytes, 1000, vectors};
      return TextPass(std::string(text), NewLibsvmFormat(options), source, 3).Results();
    };
    const auto expected = results(kNoVectors, 1);
    for (const Vectors most : {kAvx2, kAvx512}) {
      Require(results(BestVectors(most), 4096) == expected, "vectors and blocks change nothing");
    }
  }
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {"+1 qid:7 3:0.25 1:-7e-2 3:1 # note\r\n# more\n0:0.5\t2:nan\n\n-1",
          "0 9:1 8:-2.5 77:3 6:.44 5:555 4:6 9:7 \n1 1:1\t2:2 3:3 4:4 5:5 6:6 7:7 8:8",
          std::string("2 9 4\n1, 2 ,3 5:1\n# \0\0\n", 22),
          "1,2 5:1\n 4:2\r1 0:3:1 2:3:0.5 1:2:-4\n"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
