#include "kernels/core/record/index/index.h"
#include "kernels/core/record/parse/record_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using namespace record;
  const std::string file = Framed({"one", "", "a third record", "4"});
  return {file, Zlib(file), Zstd(file), EncodeIndex({{}, {0, 16, 40}, {}, -1, {}}),
          "0 16\n16 20\n"};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::record;
  const std::string content(data, data + size);
  const MemoryFiles files(content);
  RecordIndex index;
  std::unique_ptr<io::File> file;
  std::optional<RecordIndex> decoded;
  const Status scanned = BuildIndex(files, "f", nullptr, &index);
  // Compression that we refuse by name, such as too large a zstd window, is not damage.
  if (scanned.code() == Code::kInvalidArgument) return 0;
  Require(scanned.ok() && files.Open("f", &file).ok(), "it opens");
  // Shards rely on this: each checks its own payloads and passes over the others.
  Require(index.count() == static_cast<int64_t>(ReadRecords(content).size()),
          "passing over records counts as reading them does");
  static_cast<void>(DecodeIndex(content, *file, &decoded));
  return 0;
}
