#ifndef KERNELS_CORE_CAPTURE_CONTAINER_MERGER_H_
#define KERNELS_CORE_CAPTURE_CONTAINER_MERGER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/capture/container/capture_reader.h"

namespace tfext::capture {

// Reads many captures as one: of the packets that are next in their files, the earliest comes
// first, and of equal ones that of the earlier file. A file is open only from its first packet's
// time on.
class Merger {
 public:
  // `files` and `paths` must outlive the merger.
  Merger(const io::FileSystem& files, const std::vector<std::string>& paths, io::Progress progress)
      : files_(files), paths_(paths), progress_(std::move(progress)) {}

  // Looks at the first packet of each file.
  Status Open();

  // These two apply to the files that are opened from now on.
  void ReadAheadOn(const Workers& workers) { workers_ = &workers; }
  void StudyAhead() { studies_ahead_ = true; }

  Step Next(Packet* packet, Status* fault);

  // The file of the last packet or fault, and its number of packets so far.
  int64_t file() const { return file_; }
  const std::string& path() const { return paths_[file_]; }
  int64_t packets() const { return current_ ? current_->reader.packets() : 0; }

  void Save(std::string* state) const;
  Status Restore(Cursor* state);

 private:
  // A time, and a file's position in the list.
  using Turn = std::pair<int64_t, int64_t>;

  struct Input {
    CaptureReader reader;
    Packet head;
    Turn turn;
    // The head's bytes, if they came from a checkpoint.
    std::string restored_data;
  };

  static bool IsLater(const std::unique_ptr<Input>& a, const std::unique_ptr<Input>& b) {
    return a->turn > b->turn;
  }

  Status OpenCurrent(int64_t file);
  Status RestoreCurrent(Cursor* state);
  // Makes the current input wait with its head.
  void QueueCurrent();

  const io::FileSystem& files_;
  const std::vector<std::string>& paths_;
  io::Progress progress_;
  const Workers* workers_ = nullptr;
  bool studies_ahead_ = false;

  // The files in the order of their first packets, and how many of them have been opened.
  std::vector<Turn> starts_;
  uint32_t starts_checksum_ = 0;
  size_t opened_ = 0;
  // A heap of the inputs whose heads wait.
  std::vector<std::unique_ptr<Input>> waiting_;
  // The input whose next head is still to be read. Reading it ends the life of the last packet.
  std::unique_ptr<Input> current_;
  int64_t file_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_CONTAINER_MERGER_H_
