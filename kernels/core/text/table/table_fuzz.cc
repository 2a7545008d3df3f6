#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/table/table.h"
#include "kernels/core/text/table/table_testing.h"

namespace tfext::text {
namespace {

TableOptions OptionsFor(size_t choice, bool header) {
  const auto source = [header](int64_t position) {
    return header ? Value(std::string(1, "abc"[position])) : Value(position);
  };
  Value::Dict number = {{"default", choice % 5 < 3 ? "fallback" : ""}};
  if (choice % 3 != 0) number.emplace_back("dtype", "int64");
  const Value flag = ColumnOf("bool", {source(0)}, {{"default", true}});
  return TableOf(
      {choice % 29 == 0 ? flag : ColumnOf(choice % 3 == 0 ? "hex" : "number", {source(0)}, number),
       ColumnOf("key_values", {source(2)}, {{"dtype", "float32"}, {"delimiter", ","}}),
       ColumnOf("text", {source(1), source(0)}),
       ColumnOf("hashed", {source(1)}, {{"num_buckets", int64_t{1000}}})},
      {{"blank_rows", choice % 2 == 0 ? "keep" : "skip"},
       {"strip", choice % 23 > 0 ? Value(choice % 23 > 11) : Value()},
       {"missing", "NA"},
       {"delimiter", choice % 11 == 0 ? Value("whitespace") : Value()},
       {"escape", choice % 13 < 6 ? Value("\\") : Value()},
       {"comment", choice % 17 < 8 ? Value(choice % 17 < 6 ? "#" : "//") : Value()},
       {"row_names", choice % 19 == 0 ? Value(true) : Value()},
       {"quote", choice % 7 == 0 ? Value() : Value("\"")}});
}

void Check(std::string_view text) {
  // An empty file would only be warned of.
  const std::string content = Cat(text, "\n0");
  TableOptions options = OptionsFor(text.size(), text.find('a') != std::string_view::npos);
  options.vectors = BestVectors(text.size() % 31 < 15 ? kAvx2 : kAvx512);
  TableOptions portable = options;
  portable.vectors = kNoVectors;
  const TextSourceOptions usual = {"", 4096, 200, options.vectors};
  const auto expected = TextPass(content, NewTableFormat(options), usual, 2).Results();

  TextPass front(content, NewTableFormat(portable), {"", 1, 200, kNoVectors}, 2);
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

}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  using namespace std::string_literals;
  return {"\xef\xbb\xbfTitle\r\nC,B, a\r\n\"1:2,0:1\",\"x\r\n\"\"y\",-5\r\n,,\r\n,\xc3\xa9,NA\r\n",
          "sep=;\n1;x;3:0.5,1:2\n\n2; \"y;\" ;\r3;\"z;4:1\n4;w;5:5",
          "1\tx\t\n22\ty\t7:1e3\n333\t\t1:1,1:2",
          "# \"\na,b,c\n1,x\\,\\\ny,[3:1], # z\nA,B,C\n1e+05,\"\\\"\0\0\",\"{'2': 1}\",\n"s,
          "\"a\" \"b\"\t\"c\"\n\"1\"  t x\t\\N\n \"2\" 0 y 1:2 ",
          "\xff\xfe"
          "1\0|\0\x34\xd8\x1e\xdd|\0\n\0"s};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
