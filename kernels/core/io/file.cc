#include "kernels/core/io/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace tfext::io {
namespace {

// Reads with pread: a mapped file that shrinks would kill the process.
class LocalFile : public File {
 public:
  LocalFile(std::string path, int descriptor, uint64_t size)
      : path_(std::move(path)), descriptor_(descriptor), size_(size) {}
  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;
  ~LocalFile() override { close(descriptor_); }

  uint64_t size() const override { return size_; }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    *got = 0;
    while (*got < size) {
      const ssize_t count =
          pread(descriptor_, buffer + *got, size - *got, static_cast<off_t>(offset + *got));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) return SystemError(path_);
      if (count > 0) *got += count;
    }
    return {};
  }

 private:
  std::string path_;
  int descriptor_;
  uint64_t size_;
};

class Local : public FileSystem {
 public:
  Status Open(const std::string& path, std::unique_ptr<File>* file) const override {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return SystemError(path);
    struct stat facts{};
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
      close(descriptor);
      return FailedPrecondition(path, ": not a regular file");
    }
    *file = std::make_unique<LocalFile>(path, descriptor, facts.st_size);
    return {};
  }

  PathKind Kind(const std::string& path) const override {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) {
      // Opening a path that we may not look at gives the true reason.
      return errno == EACCES ? PathKind::kFile : PathKind::kMissing;
    }
    return S_ISDIR(facts.st_mode) ? PathKind::kDirectory : PathKind::kFile;
  }

  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    glob_t matches{};
    // A directory that cannot be listed, if only for want of descriptors, may hold matches.
    static thread_local int failure;
    failure = ENOMEM;
    const auto stop_at = [](const char*, int error) {
      if (error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG) return 0;
      failure = error;
      return 1;
    };
    const int result = glob(pattern.c_str(), GLOB_NOSORT, stop_at, &matches);
    if (result == 0) paths->assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
    if (result == 0 || result == GLOB_NOMATCH) return {};
    errno = failure;
    return SystemError(Cat(pattern, ": a directory in it cannot be read"));
  }

  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    DIR* listing = opendir(directory.c_str());
    if (listing == nullptr) return SystemError(directory);
    errno = 0;
    while (const dirent* entry = readdir(listing)) names->emplace_back(entry->d_name);
    Status status = errno == 0 ? Status() : SystemError(directory);
    closedir(listing);
    return status;
  }
};

}  // namespace

Status File::ReadString(uint64_t offset, size_t size, std::string* bytes) const {
  bytes->resize(size);
  size_t got = 0;
  Status status = ReadAt(offset, size, bytes->data(), &got);
  bytes->resize(got);
  return status;
}

Status ReadWholeFile(const FileSystem& files, const std::string& path, std::string* bytes) {
  std::unique_ptr<File> file;
  TFEXT_RETURN_IF_ERROR(files.Open(path, &file));
  return file->ReadString(0, file->size(), bytes);
}

const FileSystem& LocalFileSystem() {
  // Never destroyed: reading threads may outlive main().
  static const Local* const local = new Local;
  return *local;
}

}  // namespace tfext::io
