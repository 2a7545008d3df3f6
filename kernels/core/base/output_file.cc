#include "kernels/core/base/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include "kernels/core/base/file.h"

namespace tfext {

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!hidden_path_.empty()) unlink(hidden_path_.c_str());
}

Status OutputFile::Open(const std::string& path) {
  path_ = path;
  std::random_device random;
  const std::string hidden =
      Cat(FolderOf(path), ".", BaseName(path).substr(0, 220), ".", random(), random(), ".partial");
  descriptor_ = open(hidden.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) return SystemError(path_);
  hidden_path_ = hidden;
  return {};
}

Status OutputFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return SystemError(path_);
    if (count > 0) bytes.remove_prefix(count);
  }
  return {};
}

Status OutputFile::Commit() {
  // A full disk may show only at fsync or close.
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      std::rename(hidden_path_.c_str(), path_.c_str()) != 0) {
    return SystemError(path_);
  }
  hidden_path_.clear();
  return {};
}

}  // namespace tfext
