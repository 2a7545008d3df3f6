#ifndef KERNELS_CORE_IO_INPUT_STREAM_H_
#define KERNELS_CORE_IO_INPUT_STREAM_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/clock.h"
#include "kernels/core/base/status.h"
#include "kernels/core/io/chunk_reader.h"
#include "kernels/core/io/decompressor.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/stream_ahead.h"

namespace tfext::io {

// Called before each read with the number of stored bytes read so far. A failure stops the
// stream, which is how a long scan is cancelled. With workers, another thread may call it.
using Progress = std::function<Status(uint64_t)>;

// A file's bytes, decompressed if need be, seen through a sliding window.
class InputStream {
 public:
  // Lets a format claim a file as uncompressed by its first bytes, whatever they look like.
  using PlainTest = bool (*)(std::string_view head);

  Status Open(const FileSystem& files, const std::string& path, PlainTest is_plain = nullptr,
              Progress progress = nullptr);

  // Lets a second thread read or decompress a large local file ahead. `workers` must outlive this.
  void ReadAheadOn(const Workers& workers) {
    workers_ = &workers;
    DecompressAheadOn(workers);
  }
  // Only the second, for a caller that keeps the workers busy by itself.
  void DecompressAheadOn(const Workers& workers) { may_decompress_ahead_ = workers.count > 1; }

  // Has each chunk that is read ahead studied. PrefetchAhead() then fetches only the first bytes
  // of items. `new_study` is called once, when reading ahead begins.
  void StudyChunks(std::function<ChunkStudy()> new_study) { new_study_ = std::move(new_study); }
  // Of the chunk that is the window, or null. Valid as long as the window.
  const ChunkNotes* notes() const { return notes_.get(); }

  // To be called with the size of each item that is consumed. Another core may have read the file,
  // and each item is found only through the one before, so this fetches what lies a little further
  // on. Where the cores share no cache, fetching whole items takes longer than reading the file.
  void PrefetchAhead(size_t consumed) {
    if (notes_ != nullptr) {
      if (next_item_ >= notes_->item_starts.size()) return;
      const size_t at = ChunkReader::kHeadroom + notes_->item_starts[next_item_++];
      __builtin_prefetch(buffer_.get() + at);
      __builtin_prefetch(buffer_.get() + std::min(at + 64, end_));
      return;
    }
    constexpr size_t kDistance = 4096;
    if (available() < kDistance || consumed > kDistance) return;
    for (size_t at = kDistance - consumed; at < kDistance; at += 64) {
      __builtin_prefetch(data() + at);
    }
  }

  // Makes `size` bytes visible. False if the data ends first; what there is stays visible.
  // Memory grows only as bytes arrive, so `size` may come from the file unchecked.
  bool Ensure(size_t size) { return available() >= size || Refill(size); }

  // Waits until Ensure(size) would not have to. False if a stream is still silent at `deadline`.
  bool Await(size_t size, Clock::time_point deadline);
  bool is_stream() const { return file_->is_stream(); }

  // The window. Valid until the next Ensure() or Skip().
  const char* data() const { return buffer_.get() + begin_; }
  size_t available() const { return end_ - begin_; }
  std::string_view view() const { return {data(), available()}; }

  // Moves past visible bytes.
  void Consume(size_t size) { begin_ += size; }

  // Moves past any number of bytes, without reading them where it can. False at an early end.
  bool Skip(uint64_t size);

  // For a search for the end of damage that began at offset `start`. A small compressed file can
  // unpack almost without end, so there this ends the data, with an error, once it has gone far.
  bool AbandonsSearch(uint64_t start);

  // Why the data ended, if not at the end of the file. Meaningful after a false Ensure().
  const Status& status() const { return status_; }

  // status() with the file's name and how far `place` ("packet 7") had come.
  Status Failure(std::string_view place) const;

  // Counts decompressed bytes.
  uint64_t offset() const { return buffer_offset_ + begin_; }
  const std::string& path() const { return path_; }
  const File& file() const { return *file_; }
  Compression compression() const { return compression_; }

  // Records the place, and enough of the file to recognise it.
  void Save(std::string* state) const;
  // Moves a freshly opened stream there. Fails if the file is another one or too short.
  Status Restore(Cursor* state);

  // Records the size that the file had when it was opened, and a checksum of its last bytes.
  void SaveEnd(std::string* state) const;
  // Whether those bytes are still there. Appending keeps them; adding or removing bytes in front,
  // after which a saved offset would point to the wrong place, moves them.
  bool HasSavedEnd(Cursor* state) const;

 private:
  bool Refill(size_t size);
  // Appends a chunk that was read ahead, if there is one.
  bool TakeChunk();
  void MakeRoom(size_t size);
  // Appends at least one byte to the window, or sets ended_ or timed_out_.
  void Produce();
  Status ReadHead();
  Status ReadStream(char* buffer, size_t size, size_t* got);
  Status ReadStored(char* buffer, size_t size, size_t* got);
  Status Decompress(char* buffer, size_t size, size_t* got);
  // Decompress(), by way of another thread once the file has shown that it is worth one.
  Status TakeDecompressed(char* buffer, size_t size, size_t* got);

  std::string path_;
  std::unique_ptr<File> file_;
  const Workers* workers_ = nullptr;
  std::unique_ptr<ChunkReader> chunks_;
  bool chunks_fit_ = true;
  std::function<ChunkStudy()> new_study_;
  std::unique_ptr<ChunkNotes> notes_;
  size_t next_item_ = 0;
  Progress progress_;
  std::string head_;
  uint32_t end_crc_ = 0;
  Compression compression_ = Compression::kNone;
  std::unique_ptr<Decompressor> decompressor_;
  std::string stored_;
  std::string_view stored_rest_;
  uint64_t stored_offset_ = 0;

  std::unique_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t buffer_offset_ = 0;
  bool ended_ = false;
  // During Await().
  Clock::time_point deadline_ = Clock::time_point::max();
  bool timed_out_ = false;
  Status status_;

  bool may_decompress_ahead_ = false;
  std::atomic<bool> stopping_{false};
  // While there is one, its thread owns the decompressor, the stored bytes and progress_. It comes
  // last, so that it stops first.
  std::unique_ptr<StreamAhead> ahead_;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_INPUT_STREAM_H_
