#include "kernels/dataset/file_systems.h"

#include <cstring>
#include <utility>

#include "kernels/core/io/remote.h"
#include "kernels/dataset/bridge.h"
#include "tensorflow/core/platform/env.h"

namespace tfext {
namespace {

class UrlFile : public io::File {
 public:
  UrlFile(std::unique_ptr<tf::RandomAccessFile> file, uint64_t size)
      : file_(std::move(file)), size_(size) {}

  uint64_t size() const override { return size_; }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    *got = 0;
    if (offset >= size_ || size == 0) return {};
    absl::string_view bytes;
    const absl::Status status = file_->Read(offset, bytes, absl::MakeSpan(buffer, size));
    if (!status.ok() && !absl::IsOutOfRange(status)) return FromTf(status);
    if (!bytes.empty() && bytes.data() != buffer) std::memmove(buffer, bytes.data(), bytes.size());
    *got = bytes.size();
    return {};
  }

 private:
  std::unique_ptr<tf::RandomAccessFile> file_;
  uint64_t size_;
};

class Urls : public io::FileSystem {
 public:
  Status Open(const std::string& path, std::unique_ptr<io::File>* file) const override {
    std::unique_ptr<tf::RandomAccessFile> opened;
    uint64_t size = 0;
    absl::Status status = tf::Env::Default()->NewRandomAccessFile(path, &opened);
    if (status.ok()) status = tf::Env::Default()->GetFileSize(path, &size);
    if (status.ok()) *file = std::make_unique<UrlFile>(std::move(opened), size);
    return FromTf(status).Within(path, ": ");
  }

  io::PathKind Kind(const std::string& path) const override {
    if (absl::IsNotFound(tf::Env::Default()->FileExists(path))) return io::PathKind::kMissing;
    return tf::Env::Default()->IsDirectory(path).ok() ? io::PathKind::kDirectory
                                                      : io::PathKind::kFile;
  }

  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    const absl::Status status = tf::Env::Default()->GetMatchingPaths(pattern, paths);
    return absl::IsNotFound(status) ? Status() : FromTf(status);
  }

  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    return FromTf(tf::Env::Default()->GetChildren(directory, names));
  }
};

}  // namespace

const io::FileSystem& TensorFlowFileSystems() {
  // Never destroyed: reading threads may outlive main().
  static const io::FileSystem* const files = new io::LocalOrUrl(*new Urls);
  return *files;
}

}  // namespace tfext

// Python calls this when it loads the op library, which has its own copy of the core.
extern "C" [[gnu::visibility("default")]] void TfExtSetRemoteClient(
    void (*client)(const tfext::io::RemoteRequest*)) {
  tfext::io::SetRemoteClient(client);
}
