#ifndef KERNELS_CORE_IO_STREAM_AHEAD_H_
#define KERNELS_CORE_IO_STREAM_AHEAD_H_

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "kernels/core/base/status.h"

namespace tfext::io {

// Makes a stream's next bytes on a thread of its own while the caller works on the last ones. It is
// for decompression, where one piece can only follow another.
class StreamAhead {
 public:
  // Writes at least one byte, unless the stream ends or fails. `*got` counts on failure too.
  using Produce = std::function<Status(char* buffer, size_t size, size_t* got)>;

  // `produce` runs on the thread from now until the destructor returns. It should give up once
  // `*stopping` is set. Throws std::system_error if no thread can be started.
  StreamAhead(Produce produce, std::atomic<bool>* stopping);
  StreamAhead(const StreamAhead&) = delete;
  StreamAhead& operator=(const StreamAhead&) = delete;
  ~StreamAhead();

  // Gives what `produce` gave, in the same order, and waits for it if need be.
  Status Read(char* buffer, size_t size, size_t* got);

 private:
  static constexpr size_t kPieceSize = size_t{256} << 10U;
  static constexpr size_t kPieces = 16;

  struct Piece {
    std::unique_ptr<char[]> bytes;
    size_t size = 0;
    bool is_last = false;
    Status status;
  };

  void Run();
  Status Fill(Piece* piece) const;

  const Produce produce_;
  std::atomic<bool>& stopping_;
  // A ring. The pieces from `taken_` up to `made_` are the reader's, and the others the thread's.
  std::array<Piece, kPieces> pieces_;
  size_t read_in_piece_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t made_ = 0;
  size_t taken_ = 0;
  std::thread thread_;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_STREAM_AHEAD_H_
