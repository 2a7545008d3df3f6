#include "kernels/core/engine/shuffled_source.h"

#include <algorithm>

namespace tfext::engine {

Status ShuffledSource::CountSplits(int64_t* count) {
  TFEXT_RETURN_IF_ERROR(CountRows(&rows_));
  const int64_t used = bounds_.start_at > 0 ? rows_ : bounds_.End(0, rows_);
  *count = (used + kSplitSize - 1) / kSplitSize;
  return {};
}

void ShuffledSource::Begin(const Split& split) {
  permutation_ = Permutation(rows_, seed_, split.epoch);
  end_ = std::min((split.index + 1) * kSplitSize, bounds_.End(split.epoch, rows_));
  first_ = next_ = std::min(std::max(split.index * kSplitSize, bounds_.Start(split.epoch)), end_);
}

Step ShuffledSource::Fill(int64_t limit, Fault* fault) {
  while (rows() < limit) {
    while (next_ < end_ && !shard_.Owns(next_)) ++next_;
    if (next_ >= end_) return Step::kEnd;
    const int64_t owned = (end_ - next_ - 1) / shard_.count + 1;
    positions_.resize(std::min<size_t>(RoundSize(limit), owned));
    for (size_t i = 0; i < positions_.size(); ++i) {
      positions_[i] = static_cast<int64_t>(permutation_(next_ + i * shard_.count));
    }
    const auto added = static_cast<int64_t>(AddMany(positions_, limit));
    next_ += std::max<int64_t>(added - 1, 0) * shard_.count + 1;
    if (added == 0 && !AddOne(positions_[0], fault)) return Step::kFault;
  }
  return Step::kItem;
}

void ShuffledSource::Save(std::string* state) const {
  Append(next_, state);
  Append(permutation_.size(), state);
}

Status ShuffledSource::Restore(Cursor* state) {
  next_ = state->Read<int64_t>();
  if (state->Read<uint64_t>() == permutation_.size() && next_ >= first_ && next_ <= end_) return {};
  return FailedPrecondition("the number of records has changed since the checkpoint was made");
}

}  // namespace tfext::engine
