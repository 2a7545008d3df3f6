#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/table.h"
#include "kernels/core/text/text_testing.h"

namespace tfext {
namespace {

TableOptions OptionsFor(size_t choice, bool header) {
  const auto source = [header](int64_t position) {
    return header ? Source{Source::kByName, std::string(1, "abc"[position])} : Source{position, ""};
  };
  TableOptions options;
  options.header = header;
  options.hash = ToyHash;
  options.keep_blank_rows = choice % 2 == 0;
  if (choice % 23 > 0) options.strip = choice % 23 > 11;
  options.numbers.missing = {"NA"};
  if (choice % 7 == 0) options.quote.reset();
  ColumnSpec list = ScalarColumn(ColumnKind::kSparse, ValueType::kFloat, {source(2)});
  list.output = {Layout::kSparse, ValueType::kFloat, kWidestInBatch};
  ColumnSpec number = ScalarColumn(choice % 3 == 0 ? ColumnKind::kHex : ColumnKind::kNumber,
                                   ValueType::kInt64, {source(0)});
  if (choice % 5 < 3) number.fallback = "fallback";
  options.columns = {number, list,
                     ScalarColumn(ColumnKind::kText, ValueType::kString, {source(1), source(0)}),
                     ScalarColumn(ColumnKind::kHashed, ValueType::kInt64, {source(1)})};
  Require(options.Check().ok(), "the options are valid");
  return options;
}

void Check(std::string_view text) {
  // An empty file would only be warned of.
  const std::string content = Cat(text, "\n0");
  const TableOptions options = OptionsFor(text.size(), text.find('a') != std::string_view::npos);
  TableOptions portable = options;
  portable.vectors = portable.columns[1].rows.vectors = false;
  const TextSourceOptions usual = {"", 4096, 200};
  const auto expected = TextPass(content, NewTableFormat(options), usual, 2).Results();

  TextPass front(content, NewTableFormat(portable), {"", 1, 200, false}, 2);
  auto found = front.Results(text.size() % 4);
  TextPass back(content, NewTableFormat(options), usual, 2);
  Require(back.batcher().Restore(front.batcher().Position()).ok(), "a checkpoint can be restored");
  auto resumed = found;
  for (const std::string& result : front.Results()) found.push_back(result);
  for (const std::string& result : back.Results()) resumed.push_back(result);
  Require(found == expected, "vectors and blocks change nothing");
  Require(resumed == expected, "a checkpoint resumes exactly");
}

}  // namespace

std::vector<std::string> StartingInputs() {
  using namespace std::string_literals;
  return {"\xef\xbb\xbfTitle\r\nC,B, a\r\n\"1:2,0:1\",\"x\r\n\"\"y\",-5\r\n,,\r\n,\xc3\xa9,NA\r\n",
          "sep=;\n1;x;3:0.5,1:2\n\n2; \"y;\" ;\r3;\"z;4:1\n4;w;5:5",
          "1\tx\t\n22\ty\t7:1e3\n333\t\t1:1,1:2",
          "\xff\xfe"
          "1\0|\0\x34\xd8\x1e\xdd|\0\n\0"s};
}

}  // namespace tfext

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
