#include "kernels/core/engine/block_source.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/base/saved_numbers.h"
#include "kernels/core/io/fetchers.h"

namespace tfext::engine {
namespace {

// Differs from the first byte of the states of other sources.
constexpr uint8_t kStateVersion = 0x81;

Status FilesChanged() {
  return FailedPrecondition("the files have changed since the checkpoint was made");
}

void AppendItem(const Items& from, size_t item, Items* to) {
  to->rows.insert(to->rows.end(), from.rows.data() + from.start(item),
                  from.rows.data() + from.start(item + 1));
  if (!from.group_ends.empty()) to->group_ends.push_back(to->rows.size());
}

}  // namespace

BlockSource::BlockSource(SourceContext context, const BlockOptions& options, size_t lanes)
    : context_(std::move(context)), options_(options), max_lanes_(options.shuffle ? lanes : 1) {}

void BlockSource::Plan() {
  blocks_ = ListBlocks();
  uint64_t bytes = 0;
  for (const FileBlock& block : blocks_) {
    bytes += block.bytes;
    std::string facts;
    for (const uint64_t fact : {block.begin, block.end, block.stamp}) Append(fact, &facts);
    blocks_crc_ = Crc32c(facts, blocks_crc_);
  }
  const Shard shard = deals_rows() ? Shard() : context_.shard;
  const auto all = static_cast<int64_t>(blocks_.size());
  const int64_t own = all / shard.count + (shard.index < all % shard.count ? 1 : 0);
  if (own == 0 && all > 0) {
    context_.reporter->Warn(Cat("shard ", shard.index, " of ", shard.count,
                                " gets no rows, because the files have only ", all,
                                " blocks; write more files or smaller row groups"));
  }
  splits_ = own;
  if (!options_.shuffle || own == 0) return;
  const auto windows = static_cast<int64_t>(bytes / shard.count / options_.shuffle_bytes);
  splits_ = std::max<int64_t>(std::min(windows, own / static_cast<int64_t>(max_lanes_)), 1);
}

Status BlockSource::CountSplits(int64_t* count) {
  if (!splits_) Plan();
  *count = splits_.value_or(0);
  return {};
}

void BlockSource::Begin(const Split& split) {
  if (ordered_epoch_ != split.epoch) {
    ordered_epoch_ = split.epoch;
    std::vector<size_t> all;
    if (options_.shuffle)
      all = SpreadOrder(blocks_.size(), max_lanes_, {options_.seed, split.epoch});
    order_.clear();
    for (size_t i = 0; i < blocks_.size(); ++i) {
      if (!deals_rows() && !context_.shard.Owns(static_cast<int64_t>(i))) continue;
      order_.push_back(options_.shuffle ? all[i] : i);
    }
  }
  const auto start = [this](int64_t index) {
    return order_.data() + order_.size() * index / splits_.value_or(1);
  };
  hand_.assign(start(split.index), start(split.index + 1));
  split_ = split;
  lanes_.clear();
  place_ = {0, {}, 0, split.index == 0 ? 0 : place_.ordinal};
  window_place_.reset();
  window_ = {};
  next_item_ = next_bad_place_ = 0;
}

Step BlockSource::Fill(int64_t limit, Fault* fault) {
  while (collected_ < limit) {
    const bool has_bad_place = next_bad_place_ < window_.bad_places.size();
    const size_t end = has_bad_place ? window_.bad_places[next_bad_place_].item : window_.size();
    if (next_item_ < end) {
      const size_t count = std::min<size_t>(end - next_item_, limit - collected_);
      const size_t first = window_.start(next_item_);
      Collect(&window_.rows[first], window_.start(next_item_ + count) - first);
      for (size_t i = next_item_; options_.grouped && i < next_item_ + count; ++i) {
        const auto rows = static_cast<int64_t>(window_.start(i + 1) - window_.start(i));
        group_splits_.push_back(group_splits_.back() + rows);
      }
      next_item_ += count;
      collected_ += static_cast<int64_t>(count);
    } else if (has_bad_place) {
      *fault = window_.bad_places[next_bad_place_++].fault;
      return Step::kFault;
    } else {
      window_place_.reset();
      window_ = {};
      next_item_ = next_bad_place_ = 0;
      if (blocks_left() == 0) return Step::kEnd;
      LoadWindow();
    }
  }
  return Step::kItem;
}

void BlockSource::OpenLane(size_t index) {
  const FileBlock& block = blocks_[hand_[index]];
  lanes_.emplace_back(NewReader(block), context_.subset, options_.grouped, block.begin == 0);
}

void BlockSource::LoadWindow() {
  window_place_ = place_;
  const size_t blocks = blocks_left();
  // Replies are copied on their way from the client, which needs room beside the window.
  const bool is_remote = io::AnyIsRemote(*context_.paths);
  const double budget = static_cast<double>(options_.shuffle_bytes) * (is_remote ? 0.75 : 1);
  for (bool has_room = true; has_room && blocks_left() > 0;) {
    const size_t before = window_.bytes;
    StepLanes();
    if (!options_.shuffle || (context_.progress && !context_.progress(0).ok())) break;
    const auto bytes = static_cast<double>(window_.bytes);
    has_room = bytes + static_cast<double>(window_.bytes - before) <= budget;
    if (blocks_left() == blocks || bytes == 0) continue;
    // Windows of even size leave no small one, with few blocks to mix, at the end.
    const double all =
        bytes * static_cast<double>(blocks) / static_cast<double>(blocks - blocks_left());
    has_room &= bytes < all / std::ceil(all / budget);
  }
  if (options_.shuffle) MixWindow();
  ++place_.windows;
}

void BlockSource::StepLanes() {
  while (lanes_.size() < max_lanes_ && place_.next_block < hand_.size()) {
    OpenLane(place_.next_block);
    place_.open.push_back({place_.next_block++, 0});
  }
  std::vector<Items> items(lanes_.size());
  const Workers workers =
      lanes_.size() > 1 ? io::FetchersFor(*context_.paths, context_.workers) : Workers();
  ParallelFor(workers, lanes_.size(), [&](size_t i) { lanes_[i].Step(&items[i]); });
  size_t kept = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    AddToWindow(std::move(items[i]));
    if (lanes_[i].ended()) continue;
    place_.open[kept] = {place_.open[i].index, place_.open[i].steps + 1};
    std::swap(lanes_[kept++], lanes_[i]);
  }
  place_.open.resize(kept);
  while (lanes_.size() > kept) lanes_.pop_back();
}

void BlockSource::AddToWindow(Items items) {
  const bool takes_all = !deals_rows() || context_.shard.count == 1;
  const auto owns_next = [&] { return takes_all || context_.shard.Owns(place_.ordinal++); };
  size_t next = 0;
  const auto add_until = [&](size_t end) {
    if (takes_all && !options_.grouped) {
      window_.rows.insert(window_.rows.end(), items.rows.data() + next, items.rows.data() + end);
      next = end;
    }
    for (; next < end; ++next) {
      if (owns_next()) AppendItem(items, next, &window_);
    }
  };
  for (Items::BadPlace& bad : items.bad_places) {
    add_until(bad.item);
    // Each block of a file meets the file's own fault.
    const auto is_same = [&bad](const Items::BadPlace& other) {
      return other.fault.status.message() == bad.fault.status.message();
    };
    const auto& known = window_.bad_places;
    if (bad.is_row ? !owns_next() : std::any_of(known.begin(), known.end(), is_same)) continue;
    // A shuffled window's faults come before its rows.
    bad.item = options_.shuffle ? 0 : window_.size();
    window_.bad_places.push_back(std::move(bad));
  }
  add_until(items.size());
  window_.chunks.insert(window_.chunks.end(), items.chunks.begin(), items.chunks.end());
  window_.bytes += items.bytes;
}

void BlockSource::MixWindow() {
  constexpr size_t kFewBlocks = 4;
  if (place_.windows > 0 && !lanes_.empty() && hand_.size() < kFewBlocks &&
      !std::exchange(has_warned_, true)) {
    context_.reporter->Warn(Cat(
        (*context_.paths)[blocks_[hand_[place_.open[0].index]].file],
        ": it has few places where reading can start, and is larger than shuffle_bytes, so rows",
        " mix only with their neighbours; raise shuffle_bytes, or write more files or row groups"));
  }
  Random random = {options_.seed, split_.epoch, split_.index, place_.windows, context_.shard.index};
  if (!options_.grouped) return random.Shuffle(window_.rows.data(), window_.rows.size());
  std::vector<size_t> order(window_.size());
  std::iota(order.begin(), order.end(), 0);
  random.Shuffle(order.data(), order.size());
  Items mixed;
  for (const size_t group : order) AppendItem(window_, group, &mixed);
  window_.rows = std::move(mixed.rows);
  window_.group_ends = std::move(mixed.group_ends);
}

Status BlockSource::Emit(batch::BatchSink* sink) {
  TFEXT_RETURN_IF_ERROR(EmitCollected(sink));
  if (!options_.grouped) return {};
  void* splits = nullptr;
  TFEXT_RETURN_IF_ERROR(sink->Allocate(batch::Type::kInt64, {collected_ + 1}, &splits));
  std::copy(group_splits_.begin(), group_splits_.end(), static_cast<int64_t*>(splits));
  return {};
}

void BlockSource::Clear() {
  ClearCollected();
  collected_ = 0;
  group_splits_.resize(1);
}

void BlockSource::Save(std::string* state) const {
  const Place& place = window_place_ ? *window_place_ : place_;
  Append(kStateVersion, state);
  Append(blocks_crc_, state);
  Append(place.next_block, state);
  Append(place.windows, state);
  Append(place.ordinal, state);
  Append<uint64_t>(place.open.size(), state);
  for (const Place::OpenBlock& block : place.open) {
    Append(block.index, state);
    Append(block.steps, state);
  }
  Append<uint8_t>(window_place_ ? 1 : 0, state);
  for (const uint64_t count : {window_.rows.size(), next_item_, next_bad_place_}) {
    Append(count, state);
  }
}

Status BlockSource::Restore(Cursor* state) {
  if (state->Read<uint8_t>() != kStateVersion) {
    return FailedPrecondition("the checkpoint is of another kind of file, or of a later release");
  }
  if (state->Read<uint32_t>() != blocks_crc_) return FilesChanged();
  place_.next_block = state->Read<uint64_t>();
  place_.windows = ReadCount(state);
  place_.ordinal = ReadCount(state);
  const auto open = state->Read<uint64_t>();
  if (place_.next_block > hand_.size() || open > max_lanes_) return FilesChanged();
  for (size_t i = 0; i < open; ++i) {
    place_.open.push_back({state->Read<uint64_t>(), state->Read<uint64_t>()});
    if (place_.open[i].index >= place_.next_block) return FilesChanged();
    OpenLane(place_.open[i].index);
  }
  ParallelFor(context_.workers, open, [this](size_t i) {
    for (uint64_t step = 0; step < place_.open[i].steps && !lanes_[i].ended(); ++step) {
      Items used;
      lanes_[i].Step(&used);
    }
  });
  if (std::any_of(lanes_.begin(), lanes_.end(), [](const auto& lane) { return lane.ended(); })) {
    return FilesChanged();
  }
  if (state->Read<uint8_t>() != 0) LoadWindow();
  const auto rows = state->Read<uint64_t>();
  next_item_ = state->Read<uint64_t>();
  next_bad_place_ = state->Read<uint64_t>();
  const bool fits = rows == window_.rows.size() && next_item_ <= window_.size() &&
                    next_bad_place_ <= window_.bad_places.size();
  return fits ? Status() : FilesChanged();
}

}  // namespace tfext::engine
