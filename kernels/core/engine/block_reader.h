// What a format supplies to be shuffled, sharded and grouped in blocks. See block_source.h.

#ifndef KERNELS_CORE_ENGINE_BLOCK_READER_H_
#define KERNELS_CORE_ENGINE_BLOCK_READER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/core/engine/fault_policy.h"

namespace tfext::engine {

// A part of a file that can be read by itself: a byte range, a row group, or all of a compressed
// file. The blocks must not depend on the shard, or shards would overlap.
struct FileBlock {
  int64_t file = 0;
  // The format says what these count. A file's first block begins at 0.
  uint64_t begin = 0;
  uint64_t end = 0;
  // A guess at the memory that its rows take.
  uint64_t bytes = 0;
  // Anything by which a checkpoint can tell that the file has changed.
  uint64_t stamp = 0;
};

// Consecutive rows in memory. A format's subclass holds their content.
struct RowChunk {
  struct BadPlace {
    // How many of the chunk's rows precede it.
    size_t row = 0;
    // Whether that row is only a filler for this place.
    bool has_row = false;
    // A bad row is dealt to one shard like any other. Each shard hears of a bad file.
    bool is_row = false;
    Fault fault;
  };

  virtual ~RowChunk() = default;

  size_t rows = 0;
  // The memory that they take. It decides the order of rows, so it must depend on them alone.
  size_t bytes = 0;
  // In the order of rows.
  std::vector<BadPlace> bad_places;
  // Each row's draw, if there is a subset.
  std::vector<double> draws;
  // A hash of each row's key, if rows are grouped.
  std::vector<uint64_t> groups;
};

using RowChunks = std::vector<std::shared_ptr<const RowChunk>>;

struct RowRef {
  const RowChunk* chunk;
  size_t row;
};

// Reads one block from its start. Several readers run at once, each on one thread at a time.
class BlockReader {
 public:
  virtual ~BlockReader() = default;

  // Appends about BlockOptions::step_bytes() of rows, and returns whether more may follow. A
  // checkpoint counts these calls, so what each gives must not depend on threads or timing.
  virtual bool Read(RowChunks* chunks) = 0;

  // The same for a few of the rows that follow the block in its file, to finish a group.
  virtual bool ReadBeyond(RowChunks* /*chunks*/) { return false; }
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_BLOCK_READER_H_
