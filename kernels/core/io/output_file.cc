#include "kernels/core/io/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include "kernels/core/io/file.h"

namespace tfext::io {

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
  written_ += static_cast<int64_t>(bytes.size());
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return SystemError(path_);
    if (count > 0) bytes.remove_prefix(count);
  }
  // The disk then works while the rest is being made, and not only in Commit(). This does not
  // wait, and fsync reports any failure.
  constexpr int64_t kStep = int64_t{4} << 20U;
  if (const int64_t whole = written_ / kStep * kStep; whole > sent_) {
    sync_file_range(descriptor_, sent_, whole - sent_, SYNC_FILE_RANGE_WRITE);
    sent_ = whole;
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

}  // namespace tfext::io
