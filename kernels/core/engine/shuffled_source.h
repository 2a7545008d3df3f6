#ifndef KERNELS_CORE_ENGINE_SHUFFLED_SOURCE_H_
#define KERNELS_CORE_ENGINE_SHUFFLED_SOURCE_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/engine/permutation.h"
#include "kernels/core/engine/source.h"

namespace tfext::engine {

// Which places of an epoch are read, by all shards together.
struct EpochBounds {
  int64_t Start(int64_t epoch) const { return epoch == first_epoch ? start_at : 0; }
  int64_t End(int64_t epoch, int64_t rows) const {
    return rows - std::max<int64_t>(rows - Start(epoch), 0) % multiple;
  }

  // The last rows are left out unless there are so many, one for each shard.
  int64_t multiple = 1;
  // The first `start_at` rows of `first_epoch` have been used by an earlier job.
  int64_t first_epoch = 0;
  int64_t start_at = 0;
};

// Shuffles any format that can read a row by its position. Each epoch is another permutation of all
// rows, a split is a stretch of it, and shards take its places in turn.
class ShuffledSource : public Source {
 public:
  ShuffledSource(Shard shard, int64_t seed, EpochBounds bounds)
      : shard_(shard), seed_(seed), bounds_(bounds) {}

  Status CountSplits(int64_t* count) final;
  void Begin(const Split& split) final;
  Step Fill(int64_t limit, Fault* fault) final;
  void Save(std::string* state) const final;
  Status Restore(Cursor* state) final;

 protected:
  virtual Status CountRows(int64_t* count) = 0;

  // How many positions the next AddMany() should get, for a batch of `limit` rows.
  virtual size_t RoundSize(int64_t limit) const = 0;
  // Collects the rows at the first of these positions, and returns how many. It stops without a
  // word at a bad row, which AddOne() then explains.
  virtual size_t AddMany(const std::vector<int64_t>& positions, int64_t limit) = 0;
  virtual bool AddOne(int64_t position, Fault* fault) = 0;

 private:
  // Checkpoints depend on this.
  static constexpr int64_t kSplitSize = 1024;

  Shard shard_;
  int64_t seed_;
  EpochBounds bounds_;
  int64_t rows_ = 0;
  Permutation permutation_{0, 0, 0};
  // Places in the permutation: the split's bounds, and the next to read.
  int64_t first_ = 0;
  int64_t next_ = 0;
  int64_t end_ = 0;
  std::vector<int64_t> positions_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_SHUFFLED_SOURCE_H_
