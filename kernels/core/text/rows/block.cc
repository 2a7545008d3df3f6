#include "kernels/core/text/rows/block.h"

#include <pthread.h>

#include <mutex>
#include <utility>

namespace tfext::text {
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
  static SpareBlocks& OfProcess() {
    // Never destroyed: reading threads may outlive main().
    static SpareBlocks* const spares = [] {
      // A child process, such as a DataLoader's worker, must not inherit a held lock.
      const auto unlock = [] { OfProcess().mutex_.unlock(); };
      pthread_atfork([] { OfProcess().mutex_.lock(); }, unlock, unlock);
      return new SpareBlocks;
    }();
    return *spares;
  }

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
  std::unique_ptr<Block> block = SpareBlocks::OfProcess().Take();
  block->columns.resize(columns);
  for (Column& column : block->columns) {
    column.values.Truncate(0);
    column.ids.Truncate(0);
    column.splits.Truncate(0);
    column.splits.Append(0);
  }
  return {block.release(),
          [](Block* used) { SpareBlocks::OfProcess().Keep(std::unique_ptr<Block>(used)); }};
}

}  // namespace tfext::text
