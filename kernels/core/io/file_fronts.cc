#include "kernels/core/io/file_fronts.h"

#include <algorithm>
#include <string>

namespace tfext::io {

struct FileFronts::Front {
  // Guards the bytes until they have been read. From then on they do not change.
  std::mutex mutex;
  bool is_read = false;
  std::string bytes;
};

namespace {

// What an InputStream asks for first.
constexpr size_t kFrontBytes = size_t{128} << 10U;
constexpr size_t kMaxFronts = 64;

class FileWithFront final : public File {
 public:
  FileWithFront(std::unique_ptr<File> file, std::shared_ptr<FileFronts::Front> front)
      : file_(std::move(file)), front_(std::move(front)) {}

  uint64_t size() const override { return file_->size(); }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    *got = 0;
    size_t held = 0;
    if (offset < kFrontBytes) {
      TFEXT_RETURN_IF_ERROR(ReadFront());
      held = front_->bytes.copy(buffer, size, std::min<size_t>(offset, front_->bytes.size()));
    }
    Status status =
        held < size ? file_->ReadAt(offset + held, size - held, buffer + held, got) : Status();
    *got += held;
    return status;
  }

 private:
  Status ReadFront() const {
    const std::lock_guard lock(front_->mutex);
    if (!front_->is_read) TFEXT_RETURN_IF_ERROR(file_->ReadString(0, kFrontBytes, &front_->bytes));
    front_->is_read = true;
    return {};
  }

  std::unique_ptr<File> file_;
  std::shared_ptr<FileFronts::Front> front_;
};

}  // namespace

std::unique_ptr<File> FileFronts::Share(int64_t number, std::unique_ptr<File> file) {
  const std::lock_guard lock(mutex_);
  auto found = std::find_if(latest_.begin(), latest_.end(),
                            [number](const auto& pair) { return pair.first == number; });
  if (found == latest_.end()) {
    if (latest_.size() == kMaxFronts) latest_.pop_front();
    found = latest_.emplace(latest_.end(), number, std::make_shared<Front>());
  }
  return std::make_unique<FileWithFront>(std::move(file), found->second);
}

}  // namespace tfext::io
