// A table that is read in byte ranges gives the rows and messages that it gives from its start.

#include <algorithm>

#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/text/input/text_blocks.h"
#include "kernels/core/text/table/table.h"
#include "kernels/core/text/table/table_testing.h"

namespace tfext::text {
namespace {

std::vector<std::string> InRanges(const std::string& content, const TableOptions& table) {
  const MemoryFiles files(content);
  const std::vector<std::string> paths = {"t"};
  Reporter reporter;
  engine::SourceContext context;
  context.files = &files;
  context.paths = &paths;
  context.reporter = &reporter;
  const TextSourceOptions text;
  TextBlockOptions blocks;
  blocks.order.deals_blocks = true;
  const auto new_format = [&table] { return NewTableFormat(table); };
  const auto source =
      NewParsedBlockSource(context, blocks.order, NewTextBlocks(context, text, blocks, new_format),
                           new_format()->outputs(), {});
  engine::FaultPolicy faults(&reporter, false);
  engine::Batcher batcher(source.get(), &faults, {});
  std::vector<std::string> results;
  Status error;
  for (Step step{}; (step = batcher.Next(&error)) != Step::kEnd;) {
    batch::TestSink tensors;
    if (step == Step::kItem) error = source->Emit(&tensors);
    // Each range reports a fault of the file's head.
    if (!error.ok() && !results.empty() && results.back() == error.message()) continue;
    results.push_back(error.ok() ? tensors.Described() : error.message());
  }
  return results;
}

void Check(std::string_view text) {
  // Several ranges, and less than a quoted cell may reach.
  std::string content = text.size() % 5 == 0 ? "\xef\xbb\xbf" : "";
  while (content.size() < 600) content += Cat(text.substr(0, 3000), "0");
  const TableOptions table = TableOf({ColumnOf("text", {Value(int64_t{0}), Value(int64_t{1})})},
                                     {{"delimiter", text.size() % 7 == 0 ? "whitespace" : ","},
                                      {"comment", text.size() % 3 == 0 ? Value("#") : Value()},
                                      {"strip", text.size() % 2 == 0}});
  Require(InRanges(content, table) == TextPass(content, NewTableFormat(table), {}).Results(),
          "ranges change nothing");
}

}  // namespace
}  // namespace tfext::text

std::vector<std::string> tfext::StartingInputs() {
  return {"1,\"a\r\n\"\"b\"\"\n2,c\"\r\n3,\"\"\r", "a,5\"\n\"\n\",\",\" \n# \"\n\n",
          "x y\n\"z\n\" w\n"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tfext::text::Check({size == 0 ? "" : reinterpret_cast<const char*>(data), size});
  return 0;
}
