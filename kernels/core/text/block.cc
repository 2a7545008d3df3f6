#include "kernels/core/text/block.h"

#include <mutex>
#include <utility>

namespace tfext {
namespace {

size_t BytesOf(const Block& block) {
  size_t bytes = sizeof block + block.columns.capacity() * sizeof(Column) +
                 block.bad_rows.capacity() * sizeof(Block::BadRow);
  for (const Column& column : block.columns) {
    bytes += column.values.capacity() +
             (column.ids.capacity() + column.splits.capacity()) * sizeof(int64_t);
  }
  return bytes;
}

class SpareBlocks {
 public:
  SpareBlocks() { spares_.reserve(kMaxBlocks); }

  std::unique_ptr<Block> Take() {
    const std::lock_guard lock(mutex_);
    if (spares_.empty()) return std::make_unique<Block>();
    auto [block, bytes] = std::move(spares_.back());
    spares_.pop_back();
    bytes_ -= bytes;
    return std::move(block);
  }

  void Keep(std::unique_ptr<Block> block) {
    block->bad_rows.clear();
    const size_t bytes = BytesOf(*block);
    const std::lock_guard lock(mutex_);
    if (bytes_ + bytes > kMaxBytes || spares_.size() == kMaxBlocks) return;
    bytes_ += bytes;
    spares_.emplace_back(std::move(block), bytes);
  }

 private:
  static constexpr size_t kMaxBytes = size_t{64} << 20U;
  static constexpr size_t kMaxBlocks = 1024;

  std::mutex mutex_;
  std::vector<std::pair<std::unique_ptr<Block>, size_t>> spares_;
  size_t bytes_ = 0;
};

}  // namespace

std::shared_ptr<Block> NewBlock(size_t columns) {
  // Never destroyed: reading threads may outlive main().
  static auto* const spares = new SpareBlocks;
  std::unique_ptr<Block> block = spares->Take();
  block->columns.resize(columns);
  for (Column& column : block->columns) {
    column.values.Truncate(0);
    column.ids.Truncate(0);
    column.splits.Truncate(0);
    column.splits.Append(0);
  }
  return {block.release(), [](Block* used) { spares->Keep(std::unique_ptr<Block>(used)); }};
}

}  // namespace tfext
