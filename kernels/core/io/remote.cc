#include "kernels/core/io/remote.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::io {
namespace {

std::atomic<void (*)(const RemoteRequest*)> the_client{nullptr};
thread_local const std::atomic<bool>* abandoned_flag = nullptr;

// The client leaves this URL to the other file system.
constexpr int kDeclined = ENOSYS;

Status FailureOf(int error_number, std::string message) {
  if (error_number == ENOENT) return {Code::kNotFound, std::move(message), error_number};
  if (error_number == EACCES) return {Code::kPermissionDenied, std::move(message), error_number};
  if (error_number == EINVAL) return FailedPrecondition(message);
  if (error_number == ENOMEM) return {Code::kResourceExhausted, std::move(message)};
  return {Code::kUnknown, std::move(message), error_number};
}

// One request. It owns all that the client sees, so the asker can leave at any time.
class Call {
 public:
  struct Question {
    const char* verb;
    std::string store;
    std::string url;
    std::string version;
    uint64_t offset;
    uint64_t size;
  };

  explicit Call(Question question) : question_(std::move(question)) {}

  static std::shared_ptr<Call> Start(Question question) {
    auto call = std::make_shared<Call>(std::move(question));
    if (abandoned_flag == nullptr) {
      call->Run();
    } else if (!*abandoned_flag) {
      try {
        std::thread([call] { call->Run(); }).detach();
      } catch (const std::system_error&) {
        call->Finish({Code::kResourceExhausted, "cannot start a thread for a request"});
      }
    }
    return call;
  }

  Status Wait() {
    std::unique_lock lock(mutex_);
    while (!done_) {
      if (abandoned_flag != nullptr && *abandoned_flag) {
        return {Code::kCancelled, "the iterator was cancelled"};
      }
      finished_.wait_for(lock, std::chrono::milliseconds(20));
    }
    return status_;
  }

  const Question& question() const { return question_; }
  // After Wait() has succeeded.
  const std::string& answer() const { return answer_; }

 private:
  void Run() {
    const auto reply = [](void* to, int error_number, const char* bytes, size_t size) {
      Call& call = *static_cast<Call*>(to);
      call.Finish(WithoutThrowing([&] {
        if (error_number != 0) return FailureOf(error_number, {bytes, size});
        call.answer_.assign(bytes, size);
        return Status();
      }));
    };
    const Question& asked = question_;
    const RemoteRequest request = {asked.verb,
                                   asked.store.c_str(),
                                   asked.url.c_str(),
                                   asked.version.c_str(),
                                   asked.offset,
                                   asked.size,
                                   reply,
                                   this};
    const auto client = the_client.load();
    if (client != nullptr) client(&request);
    Finish(FailureOf(client == nullptr ? kDeclined : EIO, asked.url + ": no client has answered"));
  }

  // Only the first time counts.
  void Finish(Status status) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(done_, true)) status_ = std::move(status);
    finished_.notify_all();
  }

  const Question question_;
  std::mutex mutex_;
  std::condition_variable finished_;
  bool done_ = false;
  Status status_;
  std::string answer_;
};

// Fetches just the bytes that are asked for, unless large reads follow one another.
class RemoteFile : public File {
 public:
  // `version` begins with the size.
  RemoteFile(std::string store, std::string url, std::string version)
      : store_(std::move(store)),
        url_(std::move(url)),
        version_(std::move(version)),
        size_(std::strtoull(version_.c_str(), nullptr, 10)) {}

  uint64_t size() const override { return size_; }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    *got = 0;
    if (offset >= size_) return {};
    const uint64_t end = offset + std::min<uint64_t>(size, size_ - offset);
    ReadAheadOf(offset, end);
    for (uint64_t at = offset; at < end; *got = at - offset) {
      const std::shared_ptr<Call> call = CallFor(at, end);
      Status status = call->Wait();
      const std::string& bytes = call->answer();
      const std::lock_guard lock(mutex_);
      if (!status.ok()) {
        ahead_.clear();
        return status;
      }
      // A server that knows no ranges sends the whole file.
      const bool is_whole = bytes.size() == size_;
      if (is_whole && call->question().size < size_) whole_ = call;
      if (!is_whole && bytes.size() != call->question().size) {
        return FailureOf(EIO, url_ + ": the reply has the wrong length");
      }
      at += bytes.copy(buffer + *got, end - at, at - (is_whole ? 0 : call->question().offset));
    }
    return {};
  }

 private:
  static constexpr uint64_t kPiece = uint64_t{4} << 20U;
  static constexpr uint64_t kPiecesAhead = 4;

  static uint64_t EndOf(const Call& call) { return call.question().offset + call.question().size; }

  std::shared_ptr<Call> Fetch(uint64_t offset, uint64_t end) const {
    return Call::Start({"read", store_, url_, version_, offset, end - offset});
  }

  void ReadAheadOf(uint64_t offset, uint64_t end) const {
    if (abandoned_flag == nullptr || end - offset < kPiece) return;
    const std::lock_guard lock(mutex_);
    if (std::exchange(last_end_, end) != offset || whole_ != nullptr) return ahead_.clear();
    while (!ahead_.empty() && EndOf(*ahead_.front()) <= offset) ahead_.pop_front();
    const uint64_t goal = std::min(end + kPiecesAhead * kPiece, size_);
    for (uint64_t at = ahead_.empty() ? offset : EndOf(*ahead_.back()); at < goal; at += kPiece) {
      ahead_.push_back(Fetch(at, std::min(at + kPiece, size_)));
    }
  }

  std::shared_ptr<Call> CallFor(uint64_t offset, uint64_t end) const {
    {
      const std::lock_guard lock(mutex_);
      if (whole_ != nullptr) return whole_;
      for (const std::shared_ptr<Call>& call : ahead_) {
        if (call->question().offset <= offset && offset < EndOf(*call)) return call;
      }
    }
    return Fetch(offset, end);
  }

  const std::string store_;
  const std::string url_;
  const std::string version_;
  const uint64_t size_;
  mutable std::mutex mutex_;
  // Of the last large read.
  mutable uint64_t last_end_ = UINT64_MAX;
  mutable std::deque<std::shared_ptr<Call>> ahead_;
  mutable std::shared_ptr<Call> whole_;
};

class RemoteFiles : public FileSystem {
 public:
  RemoteFiles(const FileSystem& rest, std::string store) : rest_(rest), store_(std::move(store)) {}

  Status Open(const std::string& path, std::unique_ptr<File>* file) const override {
    std::string version;
    Status status = Ask("open", path, &version);
    if (status.error_number() == kDeclined) return rest_.Open(path, file);
    if (status.ok()) *file = std::make_unique<RemoteFile>(store_, path, std::move(version));
    return status;
  }

  PathKind Kind(const std::string& path) const override {
    std::string kind;
    if (Ask("kind", path, &kind).error_number() == kDeclined) return rest_.Kind(path);
    // After a failure, opening the path gives the true reason.
    if (kind == "missing") return PathKind::kMissing;
    return kind == "directory" ? PathKind::kDirectory : PathKind::kFile;
  }

  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    Status status = AskForNames("glob", pattern, paths);
    return status.error_number() == kDeclined ? rest_.Glob(pattern, paths) : status;
  }

  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    Status status = AskForNames("list", directory, names);
    return status.error_number() == kDeclined ? rest_.List(directory, names) : status;
  }

 private:
  Status Ask(const char* verb, const std::string& path, std::string* answer) const {
    if (!IsRemote(path)) return {Code::kUnknown, "", kDeclined};
    const std::shared_ptr<Call> call = Call::Start({verb, store_, path, "", 0, 0});
    TFEXT_RETURN_IF_ERROR(call->Wait());
    *answer = call->answer();
    return {};
  }

  // Each name in the answer ends with a NUL.
  Status AskForNames(const char* verb, const std::string& path,
                     std::vector<std::string>* names) const {
    std::string answer;
    TFEXT_RETURN_IF_ERROR(Ask(verb, path, &answer));
    for (size_t at = 0; at < answer.size(); at += names->back().size() + 1) {
      names->emplace_back(&answer[at]);
    }
    return {};
  }

  const FileSystem& rest_;
  const std::string store_;
};

}  // namespace

bool IsRemote(const std::string& path) {
  return IsUrl(path) && !StartsWith(path, "file://") && !StartsWith(path, "ram://");
}

const FileSystem& WithRemoteFiles(const FileSystem& rest, const std::string& store) {
  // Never destroyed: reading threads may outlive main().
  static auto* const made = new std::map<std::pair<const FileSystem*, std::string>, RemoteFiles>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return made->try_emplace({&rest, store}, rest, store).first->second;
}

void SetRemoteClient(void (*client)(const RemoteRequest*)) {
  the_client = client != nullptr ? client : +[](const RemoteRequest*) {};
}

AbandonableRequests::AbandonableRequests(const std::atomic<bool>* abandoned)
    : before_(std::exchange(abandoned_flag, abandoned)) {}

AbandonableRequests::~AbandonableRequests() { abandoned_flag = before_; }

Workers AbandonableRequests::PassedOnTo(Workers workers) {
  if (workers.schedule == nullptr) return workers;
  return {workers.count, [schedule = std::move(workers.schedule)](std::function<void()> task) {
            schedule([flag = abandoned_flag, task = std::move(task)] {
              const AbandonableRequests scope(flag);
              task();
            });
          }};
}

}  // namespace tfext::io
