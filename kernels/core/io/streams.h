// FIFOs and standard input as files.

#ifndef KERNELS_CORE_IO_STREAMS_H_
#define KERNELS_CORE_IO_STREAMS_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/io/file.h"

namespace tfext::io {

// Whether the path is a FIFO, or "-" for standard input.
bool IsStream(const std::string& path);

// Opens streams itself, and leaves all else to another file system, which must outlive it.
class StreamsOrFiles : public FileSystem {
 public:
  // A stream opens only once for each `owner` in a process. The name stands for a dataset, of
  // which graph rewrites make copies.
  StreamsOrFiles(const FileSystem& files, std::string owner)
      : files_(files), owner_(std::move(owner)) {}

  Status Open(const std::string& path, std::unique_ptr<File>* file) const override;
  PathKind Kind(const std::string& path) const override {
    return path == "-" ? PathKind::kFile : files_.Kind(path);
  }
  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    return files_.Glob(pattern, paths);
  }
  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    return files_.List(directory, names);
  }

 private:
  const FileSystem& files_;
  std::string owner_;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_STREAMS_H_
