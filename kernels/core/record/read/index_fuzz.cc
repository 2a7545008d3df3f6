// An index, ours or DALI's, of a fixed file; and reading by position through what it accepts.

#include <algorithm>

#include "kernels/core/record/index/index.h"
#include "kernels/core/record/parse/record_testing.h"
#include "kernels/core/record/read/record_table.h"
#include "kernels/core/testing/fuzzing.h"

namespace tfext::record {
namespace {

const std::vector<std::string> kPayloads = {"one", "", "a third record", "4", "the fifth"};

// The path "index" holds the input, and any other path the records.
class IndexedFile : public MemoryFiles {
 public:
  explicit IndexedFile(std::string index)
      : MemoryFiles(Framed(kPayloads)), index_(std::move(index)) {}

  Status Open(const std::string& path, std::unique_ptr<io::File>* file) const override {
    return path == "index" ? index_.Open(path, file) : MemoryFiles::Open(path, file);
  }

 private:
  MemoryFiles index_;
};

void ReadThrough(const std::string& index) {
  const IndexedFile files(index);
  Reporter reporter;
  const RecordFiles listed{&files, &reporter, {"records"}, {kUnknownCount}, {"index"}};
  RecordTable table(&listed);
  if (!table.Load(nullptr).ok()) return;
  for (int64_t position = 0; position < table.size(); ++position) {
    const RecordTable::Location location = table.Locate(position);
    std::vector<char> buffer(table.StoredSize(location));
    Require(buffer.size() <= Framed(kPayloads).size(), "an index claims no more than the file has");
    std::string_view payload;
    if (!table.Read(location, buffer.data(), &payload).ok()) continue;
    Require(std::count(kPayloads.begin(), kPayloads.end(), payload) == 1,
            "whatever is read is a record of the file");
  }
}

}  // namespace

}  // namespace tfext::record

std::vector<std::string> tfext::StartingInputs() {
  using namespace record;
  RecordIndex index;
  Require(BuildIndex(IndexedFile(""), "records", nullptr, &index).ok(), "the file has an index");
  std::string dali;
  for (int64_t i = 0; i < index.count(); ++i) {
    dali += Cat(index.offsets[i], " ", index.offsets[i + 1] - index.offsets[i], "\n");
  }
  return {EncodeIndex(index), dali};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string index(data, data + size);
  tfext::record::ReadThrough(index);
  // Whoever forges an index can also compute its checksum.
  index.resize(size - std::min(size, sizeof(uint32_t)));
  tfext::Append(tfext::Crc32c(index), &index);
  tfext::record::ReadThrough(index);
  return 0;
}
