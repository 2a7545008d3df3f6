// A gzip file's members: what is read by position is what a stream gives.

#include "kernels/core/record/index/members.h"
#include "kernels/core/testing/fuzzing.h"
#include "kernels/core/testing/memory_files.h"

std::vector<std::string> tfext::StartingInputs() {
  // Members of "abc" and of nothing, in stored blocks.
  const std::string header("\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);
  const std::string abc = header + std::string(
                                       "\x01\x03\0\xfc\xff"
                                       "abc\xc2\x41\x24\x35\x03\0\0\0",
                                       16);
  const std::string empty = header + std::string("\x01\0\0\xff\xff\0\0\0\0\0\0\0\0", 13);
  return {abc, abc + empty + abc + abc};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  const MemoryFiles files(std::string(data, data + size));
  std::unique_ptr<io::File> file;
  record::Members members;
  Require(files.Open("a", &file).ok() && record::ScanMembers(*file, nullptr, &members).ok(),
          "damage only ends a scan");
  Require(record::ArePlausible(members, size), "an index could hold the members");
  if (members.empty()) return 0;
  file = record::Inflated(std::move(file), &members);
  io::InputStream stream;
  Require(stream.Open(files, "a").ok() && stream.Ensure(file->size()), "a stream has as much");
  std::string piece;
  for (const uint64_t offset : {uint64_t{0}, file->size() / 3, file->size() / 2}) {
    Require(file->ReadString(offset, file->size() / 2 + 1, &piece).ok(), "the members are intact");
    Require(piece == stream.view().substr(offset, piece.size()), "the bytes are the stream's");
  }
  return 0;
}
