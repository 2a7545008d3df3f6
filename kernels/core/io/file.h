// Reading files. The interfaces let an edge supply its own file systems for URLs.

#ifndef KERNELS_CORE_IO_FILE_H_
#define KERNELS_CORE_IO_FILE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"

namespace tfext::io {

// A file open for reading. Safe for concurrent use.
class File {
 public:
  virtual ~File() = default;

  // The size when it was opened.
  virtual uint64_t size() const = 0;

  // Reads `size` bytes, or fewer only at the end of the file.
  virtual Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const = 0;

  // A stream has no size and ignores offsets. Once AwaitBytes() is true, ReadAt() gives what has
  // arrived, nothing at the end, or the error EAGAIN if the wait must go on.
  virtual bool is_stream() const { return false; }
  virtual bool AwaitBytes(int /*milliseconds*/) const { return true; }

  // ReadAt(), into a string that is resized to what was read.
  Status ReadString(uint64_t offset, size_t size, std::string* bytes) const;
};

enum class PathKind { kMissing, kFile, kDirectory };

class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual Status Open(const std::string& path, std::unique_ptr<File>* file) const = 0;
  virtual PathKind Kind(const std::string& path) const = 0;
  // The paths that a shell pattern matches, in any order.
  virtual Status Glob(const std::string& pattern, std::vector<std::string>* paths) const = 0;
  // The names of a directory's entries, in any order.
  virtual Status List(const std::string& directory, std::vector<std::string>* names) const = 0;
};

const FileSystem& LocalFileSystem();

Status ReadWholeFile(const FileSystem& files, const std::string& path, std::string* bytes);

inline bool IsUrl(std::string_view path) { return path.find("://") != std::string_view::npos; }

// Sends URLs to another file system, which must outlive it.
class LocalOrUrl : public FileSystem {
 public:
  explicit LocalOrUrl(const FileSystem& urls) : urls_(urls) {}

  Status Open(const std::string& path, std::unique_ptr<File>* file) const override {
    return For(path).Open(path, file);
  }
  PathKind Kind(const std::string& path) const override { return For(path).Kind(path); }
  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    return For(pattern).Glob(pattern, paths);
  }
  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    return For(directory).List(directory, names);
  }

 private:
  const FileSystem& For(const std::string& path) const {
    return IsUrl(path) ? urls_ : LocalFileSystem();
  }

  const FileSystem& urls_;
};

// What follows the last slash, and everything before that, the slash included.
inline std::string BaseName(const std::string& path) { return path.substr(path.rfind('/') + 1); }
inline std::string FolderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

inline std::string JoinPath(const std::string& folder, const std::string& name) {
  return folder.empty() || folder.back() == '/' ? folder + name : folder + "/" + name;
}

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_FILE_H_
