#ifndef KERNELS_CORE_TESTING_MEMORY_FILES_H_
#define KERNELS_CORE_TESTING_MEMORY_FILES_H_

#include <zlib.h>
#include <zstd.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/io/file.h"

namespace tfext {

// A file system in which every path is a file with the same content.
class MemoryFiles : public io::FileSystem {
 public:
  explicit MemoryFiles(std::string content) : content_(std::move(content)) {}

  // Makes reads fail that go past `offset`, as a bad disk would.
  void FailAfter(uint64_t offset) { readable_ = offset; }

  Status Open(const std::string&, std::unique_ptr<io::File>* file) const override {
    *file = std::make_unique<View>(this);
    return {};
  }
  io::PathKind Kind(const std::string&) const override { return io::PathKind::kFile; }
  Status Glob(const std::string&, std::vector<std::string>*) const override { return {}; }
  Status List(const std::string&, std::vector<std::string>*) const override { return {}; }

 private:
  class View : public io::File {
   public:
    explicit View(const MemoryFiles* files) : files_(*files) {}

    uint64_t size() const override { return files_.content_.size(); }

    Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
      *got = 0;
      if (offset + size > files_.readable_) return {Code::kUnknown, "input/output error"};
      if (offset < files_.content_.size()) *got = files_.content_.copy(buffer, size, offset);
      return {};
    }

   private:
    const MemoryFiles& files_;
  };

  std::string content_;
  uint64_t readable_ = UINT64_MAX;
};

inline std::string Zlib(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(0, size);
}

// One member. `header` may give it a name, a comment, extra bytes and a checksum of those.
inline std::string Gzip(std::string bytes, int level = Z_DEFAULT_COMPRESSION,
                        gz_header* header = nullptr) {
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  if (header != nullptr) deflateSetHeader(&stream, header);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

inline std::string Zstd(const std::string& bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

}  // namespace tfext

#endif  // KERNELS_CORE_TESTING_MEMORY_FILES_H_
