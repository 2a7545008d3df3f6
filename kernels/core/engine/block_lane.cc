#include "kernels/core/engine/block_lane.h"

namespace tfext::engine {

void BlockLane::Step(Items* items) {
  RowChunks chunks;
  const bool has_more = reader_->Read(&chunks);
  Take(chunks, /*beyond=*/false, items);
  if (has_more) return;
  for (bool goes_on = grouped_ && owns_next_; goes_on;) {
    chunks.clear();
    goes_on = reader_->ReadBeyond(&chunks);
    goes_on &= Take(chunks, /*beyond=*/true, items);
  }
  CloseGroup(items);
  reader_.reset();
}

bool BlockLane::Take(const RowChunks& chunks, bool beyond, Items* items) {
  for (const auto& chunk : chunks) {
    items->chunks.push_back(chunk);
    items->bytes += chunk->bytes + chunk->rows * sizeof(RowRef);
    size_t next = 0;
    for (const RowChunk::BadPlace& bad : chunk->bad_places) {
      if (!TakeRows(*chunk, next, bad.row, beyond, items)) return false;
      next = bad.row + (bad.has_row ? 1 : 0);
      // The next block reports its own damage, but may not meet a failure of the disk again.
      if (beyond && bad.fault.skippable) continue;
      items->bad_places.push_back({items->size(), bad.is_row, bad.fault});
      items->bytes += sizeof bad + 2 * bad.fault.status.message().size();
    }
    if (!TakeRows(*chunk, next, chunk->rows, beyond, items)) return false;
    if (!group_.empty()) group_chunks_.push_back(chunk);
  }
  return true;
}

bool BlockLane::TakeRows(const RowChunk& chunk, size_t first, size_t end, bool beyond,
                         Items* items) {
  const bool takes_all = subset_.is_whole();
  for (size_t row = first; row < end; ++row) {
    if (grouped_) {
      if (key_ != chunk.groups[row]) {
        CloseGroup(items);
        key_ = chunk.groups[row];
        owns_ = owns_next_;
      }
      owns_next_ = !beyond;
      if (!owns_ && beyond) return false;
      if (!owns_) continue;
    }
    if (takes_all || subset_.Holds(chunk.draws[row])) {
      (grouped_ ? group_ : items->rows).push_back({&chunk, row});
    }
  }
  return true;
}

void BlockLane::CloseGroup(Items* items) {
  if (group_.empty()) return;
  items->rows.insert(items->rows.end(), group_.begin(), group_.end());
  items->group_ends.push_back(items->rows.size());
  items->chunks.insert(items->chunks.end(), group_chunks_.begin(), group_chunks_.end());
  group_.clear();
  group_chunks_.clear();
}

}  // namespace tfext::engine
