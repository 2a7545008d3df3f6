#include <cerrno>
#include <utility>

#include "kernels/core/io/remote.h"
#include "python/binding.h"

namespace tfext {
namespace {

// Needs the GIL. TensorFlow's errors pass through the core as exceptions.
template <typename... Arguments>
py::object CallUrls(const char* function, const std::string& path, const Arguments&... arguments) {
  return py::module_::import("tensorflow_ext._src.tfdata.urls")
      .attr(function)(Text(path), arguments...);
}

class UrlFile : public io::File {
 public:
  UrlFile(std::string path, uint64_t size) : path_(std::move(path)), size_(size) {}

  uint64_t size() const override { return size_; }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    *got = 0;
    if (offset >= size_) return {};
    const py::gil_scoped_acquire locked;
    const py::bytes bytes = CallUrls("read", path_, offset, size);
    *got = static_cast<std::string_view>(bytes).copy(buffer, size);
    return {};
  }

 private:
  std::string path_;
  uint64_t size_;
};

class Urls : public io::FileSystem {
 public:
  Status Open(const std::string& path, std::unique_ptr<io::File>* file) const override {
    if (Kind(path) != io::PathKind::kFile)
      return {Code::kNotFound, path + ": no such file", ENOENT};
    const py::gil_scoped_acquire locked;
    *file = std::make_unique<UrlFile>(path, CallUrls("size", path).cast<uint64_t>());
    return {};
  }

  io::PathKind Kind(const std::string& path) const override {
    const py::gil_scoped_acquire locked;
    if (!CallUrls("exists", path).cast<bool>()) return io::PathKind::kMissing;
    return CallUrls("is_directory", path).cast<bool>() ? io::PathKind::kDirectory
                                                       : io::PathKind::kFile;
  }

  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    const py::gil_scoped_acquire locked;
    *paths = CallUrls("glob", pattern).cast<std::vector<std::string>>();
    return {};
  }

  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    const py::gil_scoped_acquire locked;
    *names = CallUrls("list_names", directory).cast<std::vector<std::string>>();
    return {};
  }
};

}  // namespace

const io::FileSystem& PythonFileSystems() {
  // The client then takes the settings of the dataset that is being made.
  static const io::FileSystem& files = PythonFileSystemsOf("");
  return files;
}

const io::FileSystem& PythonFileSystemsOf(const std::string& store) {
  static const Urls urls;
  static const io::LocalOrUrl files(urls);
  return io::WithRemoteFiles(files, store);
}

void BindFileSystems(py::module_& module) {
  module.def("set_remote_client", [](uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes has made the function.
    io::SetRemoteClient(reinterpret_cast<void (*)(const io::RemoteRequest*)>(address));
  });
}

}  // namespace tfext
