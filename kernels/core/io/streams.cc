#include "kernels/core/io/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <utility>

namespace tfext::io {
namespace {

class Stream : public File {
 public:
  Stream(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() override { close(descriptor_); }

  uint64_t size() const override { return 0; }
  bool is_stream() const override { return true; }

  // A FIFO that has never had a writer is silent, not ended.
  bool AwaitBytes(int milliseconds) const override {
    pollfd request{descriptor_, POLLIN, 0};
    return poll(&request, 1, milliseconds) > 0;
  }

  Status ReadAt(uint64_t, size_t size, char* buffer, size_t* got) const override {
    ssize_t count = 0;
    do {
      count = read(descriptor_, buffer, size);
    } while (count < 0 && errno == EINTR);
    *got = count < 0 ? 0 : count;
    return count < 0 ? SystemError(path_) : Status();
  }

 private:
  std::string path_;
  int descriptor_;
};

bool IsFirstUse(const std::string& owner, const std::string& path) {
  // Never destroyed: reading threads may outlive main().
  static auto* const used = new std::set<std::pair<std::string, std::string>>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return used->emplace(owner, path).second;
}

}  // namespace

bool IsStream(const std::string& path) {
  struct stat facts{};
  return path == "-" || (stat(path.c_str(), &facts) == 0 && S_ISFIFO(facts.st_mode));
}

Status StreamsOrFiles::Open(const std::string& path, std::unique_ptr<File>* file) const {
  if (!IsStream(path)) return files_.Open(path, file);
  const bool standard = path == "-";
  if (!IsFirstUse(standard ? "" : owner_, path)) {
    return FailedPrecondition(path, ": a stream can be read only once; for a second pass, use",
                              " cache() or save the capture to a file");
  }
  const int descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return SystemError(path);
  auto stream = std::make_unique<Stream>(path, descriptor);
  if (isatty(descriptor) != 0) {
    return FailedPrecondition(path, ": standard input is a terminal; pipe a capture into it");
  }
  // Two readers would each get scraps.
  if (!standard && flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return FailedPrecondition(path, ": another dataset is reading this stream");
  }
  *file = std::move(stream);
  return {};
}

}  // namespace tfext::io
