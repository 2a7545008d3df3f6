#ifndef KERNELS_CORE_ENGINE_BLOCK_LANE_H_
#define KERNELS_CORE_ENGINE_BLOCK_LANE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/core/engine/block_reader.h"
#include "kernels/core/engine/subset.h"

namespace tfext::engine {

// What a batch counts, in the order of delivery: rows, or whole groups of them.
struct Items {
  struct BadPlace {
    // How many items precede it.
    size_t item;
    bool is_row;
    Fault fault;
  };

  size_t size() const { return group_ends.empty() ? rows.size() : group_ends.size(); }
  // Where an item starts in `rows`. It may be the one behind the last.
  size_t start(size_t item) const {
    return group_ends.empty() || item == 0 ? item : group_ends[item - 1];
  }

  std::vector<RowRef> rows;
  // Empty unless rows are grouped.
  std::vector<size_t> group_ends;
  std::vector<BadPlace> bad_places;
  // Keeps the rows alive.
  RowChunks chunks;
  size_t bytes = 0;
};

// Turns one block into items: leaves out what is not in the subset, and keeps groups whole.
//
// A reader cannot look back, so a group belongs to the block that holds the row before it, and a
// file's first group to its first block. Each block but the first passes over its first run of
// keys, and reads on behind its end through the next block's.
class BlockLane {
 public:
  BlockLane(std::unique_ptr<BlockReader> reader, const Subset& subset, bool grouped,
            bool starts_file)
      : reader_(std::move(reader)), subset_(subset), grouped_(grouped), owns_next_(starts_file) {}

  // Adds the items that one call of the reader completes.
  void Step(Items* items);
  bool ended() const { return reader_ == nullptr; }

 private:
  // These return false at the first row beyond the block that another block owns.
  bool Take(const RowChunks& chunks, bool beyond, Items* items);
  bool TakeRows(const RowChunk& chunk, size_t first, size_t end, bool beyond, Items* items);
  void CloseGroup(Items* items);

  std::unique_ptr<BlockReader> reader_;
  Subset subset_;
  bool grouped_;

  // The run of keys that is being read, and whether it and the next belong to this block.
  std::optional<uint64_t> key_;
  bool owns_ = false;
  bool owns_next_;
  std::vector<RowRef> group_;
  RowChunks group_chunks_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_BLOCK_LANE_H_
