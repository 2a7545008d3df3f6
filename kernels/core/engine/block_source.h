#ifndef KERNELS_CORE_ENGINE_BLOCK_SOURCE_H_
#define KERNELS_CORE_ENGINE_BLOCK_SOURCE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/engine/block_lane.h"
#include "kernels/core/engine/block_order.h"
#include "kernels/core/engine/block_reader.h"
#include "kernels/core/engine/source.h"

namespace tfext::engine {

// Shuffles, shards, subsets and groups any format that can name its blocks.
//
// An epoch is a list of all blocks, permuted if it is shuffled, and shards take its places in turn.
// Unshuffled, a split is one block. Shuffled, it is about `shuffle_bytes` of them, or more if they
// are large: several are read side by side into a window, whose items are mixed and handed out
// before the next is read. A checkpoint holds the place where the window began, and how much of it
// was used.
class BlockSource : public Source {
 public:
  // `lanes` is how many blocks a shuffle may have open at once.
  BlockSource(SourceContext context, const BlockOptions& options, size_t lanes);

  Status CountSplits(int64_t* count) final;
  void Begin(const Split& split) final;
  Step Fill(int64_t limit, Fault* fault) final;
  int64_t rows() const final { return collected_; }
  Status Emit(batch::BatchSink* sink) final;
  void Clear() final;
  void Save(std::string* state) const final;
  Status Restore(Cursor* state) final;

 protected:
  // Lists the blocks of all files, in order. A file that cannot be looked at is one block, whose
  // reader reports that.
  virtual std::vector<FileBlock> ListBlocks() = 0;
  // It should leave all work to the reader, which runs beside others.
  virtual std::unique_ptr<BlockReader> NewReader(const FileBlock& block) = 0;

  // Adds rows to the batch. Their chunks may be gone after the call.
  virtual void Collect(const RowRef* rows, size_t count) = 0;
  virtual Status EmitCollected(batch::BatchSink* sink) = 0;
  virtual void ClearCollected() = 0;

  const SourceContext& context() const { return context_; }
  const BlockOptions& options() const { return options_; }
  // For a subclass's destructor, if its readers use its members.
  void CloseReaders() { lanes_.clear(); }

 private:
  // How far the split has been read.
  struct Place {
    struct OpenBlock {
      // In `hand_`.
      uint64_t index;
      uint64_t steps;
    };

    uint64_t next_block = 0;
    std::vector<OpenBlock> open;
    int64_t windows = 0;
    // Items of this epoch so far, in every shard together.
    int64_t ordinal = 0;
  };

  // A single block could go to one shard only, so its rows are dealt.
  bool deals_rows() const { return !options_.deals_blocks || blocks_.size() == 1; }
  size_t blocks_left() const { return place_.open.size() + hand_.size() - place_.next_block; }
  void Plan();
  void OpenLane(size_t index);
  void LoadWindow();
  void StepLanes();
  void AddToWindow(Items items);
  void MixWindow();

  const SourceContext context_;
  const BlockOptions options_;
  const size_t max_lanes_;

  std::vector<FileBlock> blocks_;
  std::optional<int64_t> splits_;
  uint32_t blocks_crc_ = 0;
  // Positions in `blocks_`: this shard's in an epoch, and those of the split.
  std::optional<int64_t> ordered_epoch_;
  std::vector<size_t> order_;
  std::vector<size_t> hand_;
  Split split_;

  Place place_;
  // One for each of `place_.open`.
  std::vector<BlockLane> lanes_;
  // Where the window began, if there is one.
  std::optional<Place> window_place_;
  Items window_;
  size_t next_item_ = 0;
  size_t next_bad_place_ = 0;
  bool has_warned_ = false;

  int64_t collected_ = 0;
  std::vector<int64_t> group_splits_ = {0};
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_BLOCK_SOURCE_H_
