#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/input/text_testing.h"
#include "kernels/core/text/sparse/sparse_rows.h"

namespace tfext::text {
namespace {

void Check(std::string_view text) {
  RowFormat format;
  format.delimiter = text.size() % 3 == 0 ? ' ' : ',';
  format.duplicates = static_cast<Duplicates>(text.size() % 4);
  const bool dense = text.size() % 5 < 2;
  format.max_id = dense ? 1000 : kWidestInBatch;
  format.id_as_value = !dense;
  for (const batch::Type type :
       {batch::Type::kInt32, batch::Type::kInt64, batch::Type::kFloat32, batch::Type::kFloat64}) {
    for (const RowSyntax syntax : {RowSyntax::kIds, RowSyntax::kKeyValues, RowSyntax::kValues}) {
      format.type = type;
      format.syntax = syntax;
      const auto outcome = [&](Vectors vectors) {
        format.vectors = vectors;
        return Outcome(text, [&] { return SparseRowParser::For(format); },
                       {{"",
                         type,
                         {format.max_id},
                         dense ? batch::Layout::kScattered : batch::Layout::kSparse}});
      };
      const auto expected = outcome(kNoVectors);
      for (const Vectors most : {kAvx2, kAvx512}) {
        Require(outcome(BestVectors(most)) == expected, "the vector code equals its twin");
      }
    }
  }
}

}  // namespace

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  // The vector code takes only longer rows.
  return {"3:0.25, 1:-7e-2,3:2147483647,",
          "12 5  999\r\n",
          "12 5 999 0 7 31 31 640 2 18 ",
          "-17.0659957802,.5,16777217.0,1.,-0,3e5",
          "12,5,999,0,7, 31,31,2147483648,2,18,",
          "1234567890123456:123456789.123456,2147483648:-0,7:1",
          "9:1 8:-2 7:3 6:44 5:555 4:6 3:7 2:8 1:9 0:10 11:1 12:2 13:3 14:4 15:5 16:6 9:7 8:10"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
