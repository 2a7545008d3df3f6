#ifndef KERNELS_CORE_IO_CHUNK_READER_H_
#define KERNELS_CORE_IO_CHUNK_READER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/io/file.h"

namespace tfext::io {

// Objects that threads write side by side are aligned to this, so that they share no cache line.
constexpr size_t kUnshared = 128;

// What the thread that read a chunk has found out about it, while it was in that core's cache.
struct alignas(kUnshared) ChunkNotes {
  virtual ~ChunkNotes() = default;

  // Of the chunk in its file.
  uint64_t offset = 0;
  // Where items seem to start in the chunk. It can begin anywhere, and an item may hold others.
  std::vector<uint32_t> item_starts;
};

// Fills in the notes, which are null or those of an earlier chunk. Threads call it side by side.
using ChunkStudy = std::function<void(std::string_view chunk, std::unique_ptr<ChunkNotes>* notes)>;

// Reads a file's next chunks on another thread while the caller parses, since copying out of the
// page cache takes as long as parsing. The caller reads too whenever it would have to wait, so a
// busy pool cannot block it.
class ChunkReader {
 public:
  static constexpr size_t kChunkSize = size_t{256} << 10U;
  // Free in front of each chunk, for the unparsed end of the one before: any IP packet fits.
  static constexpr size_t kHeadroom = size_t{68} << 10U;
  static constexpr size_t kBufferSize = kHeadroom + kChunkSize;

  struct Chunk {
    // Of kBufferSize.
    std::unique_ptr<char[]> buffer;
    std::unique_ptr<ChunkNotes> notes;
  };

  // Reads the whole chunks from `offset` to the file's size. `file` must outlive it. `study` may
  // be null.
  ChunkReader(const File& file, uint64_t offset, Workers workers, ChunkStudy study);
  ChunkReader(const ChunkReader&) = delete;
  ChunkReader& operator=(const ChunkReader&) = delete;
  ~ChunkReader();

  // Where the next chunk starts.
  uint64_t offset() const;

  // It has no buffer if no whole chunk is left or it could not be read; the caller then reads by
  // itself, and meets the reason.
  Chunk Take();
  // Hands its memory back.
  void Recycle(Chunk chunk);

 private:
  struct Shared;

  Workers workers_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_CHUNK_READER_H_
