#include "kernels/core/record/read/record_buckets.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/core/engine/permutation.h"

namespace tfext::record {
namespace {

class BucketedSource final : public engine::Source {
 public:
  BucketedSource(engine::SourceContext context, const Schema* schema, RecordSource records,
                 size_t column, int64_t batch_size, int64_t seed)
      : context_(std::move(context)),
        inner_(std::move(records.source)),
        window_(records.collector->batch()),
        column_(column),
        batch_size_(batch_size),
        seed_(seed),
        batch_(schema) {
    records.collector->KeepWholeRecords();
    records_ = &records.collector->records();
  }

  Status CountSplits(int64_t* count) override {
    TFEXT_RETURN_IF_ERROR(inner_->CountSplits(&splits_));
    *count = std::min<int64_t>(splits_, 1);
    return {};
  }

  void Begin(const engine::Split& split) override {
    split_ = {split.epoch, 0};
    inner_->Begin(split_);
    windows_ = 0;
    StartWindow();
  }

  Step Fill(int64_t limit, engine::Fault* fault) override {
    while (rows() < limit) {
      if (!is_sorted_) {
        if (!FillWindow(fault)) return Step::kFault;
      } else if (next_ < order_.size()) {
        // The window has accepted it.
        static_cast<void>(batch_.Add((*records_)[order_[next_++]]));
      } else if (split_.index == splits_) {
        return Step::kEnd;
      } else {
        ++windows_;
        StartWindow();
      }
    }
    return Step::kItem;
  }

  int64_t rows() const override { return static_cast<int64_t>(batch_.rows()); }
  Status Emit(batch::BatchSink* sink) override {
    return batch_.Write(false, context_.workers, sink);
  }
  void Clear() override { batch_.Clear(); }

  void Save(std::string* state) const override {
    for (const int64_t number : {first_split_, windows_, faults_}) Append(number, state);
    Append<uint64_t>(next_, state);
    *state += start_;
  }

  Status Restore(Cursor* state) override {
    split_.index = state->Read<int64_t>();
    windows_ = state->Read<int64_t>();
    const auto faults = state->Read<int64_t>();
    const auto next = state->Read<uint64_t>();
    if (split_.index < 0 || split_.index >= splits_ || windows_ < 0 || windows_ == INT64_MAX) {
      return DataLoss("the checkpoint is damaged");
    }
    // The first window begins where the epoch does, and has no state.
    inner_->Begin(split_);
    if (windows_ > 0) TFEXT_RETURN_IF_ERROR(inner_->Restore(state));
    StartWindow();
    // The faults of this window have been raised or reported before.
    for (engine::Fault fault; !is_sorted_ && (next > 0 || faults_ < faults);) {
      if (!FillWindow(&fault) && faults_ > faults) return fault.status;
    }
    if (faults_ != faults || next > order_.size() ||
        (next % batch_size_ != 0 && split_.index < splits_)) {
      return FailedPrecondition("the files have changed since the checkpoint was made");
    }
    next_ = next;
    return {};
  }

 private:
  static constexpr int64_t kWindowBatches = 64;

  // The batch must not point into the last window. It is empty, as a window is whole batches.
  void StartWindow() {
    inner_->Clear();
    order_.clear();
    is_sorted_ = false;
    next_ = 0;
    faults_ = 0;
    first_split_ = split_.index;
    start_.clear();
    if (windows_ > 0) inner_->Save(&start_);
  }

  // False at a fault, after which the next call goes on.
  bool FillWindow(engine::Fault* fault) {
    while (split_.index < splits_) {
      const Step step = inner_->Fill(kWindowBatches * batch_size_, fault);
      if (step == Step::kItem) break;
      if (step == Step::kFault) {
        ++faults_;
        return false;
      }
      if (++split_.index < splits_) inner_->Begin(split_);
    }
    Sort();
    return true;
  }

  void Sort() {
    const Column& column = window_.column(column_);
    // A short batch gets the records that came last. With the largest, drop_remainder would never
    // let those be seen.
    const size_t batches = window_.rows() / batch_size_;
    std::vector<std::pair<double, size_t>> sized(batches * batch_size_);
    for (size_t row = 0; row < sized.size(); ++row) {
      const int64_t* const dims = column.dims(column.cells()[row].first_dim);
      const auto times = [](double size, int64_t dim) { return size * static_cast<double>(dim); };
      sized[row] = {std::accumulate(dims, dims + column.spec().shape.size(), 1.0, times), row};
    }
    std::sort(sized.begin(), sized.end());
    // All shards take the same order, so that the workers of a step have batches of like size.
    const engine::Permutation shuffled(batches, seed_,
                                       (static_cast<uint64_t>(split_.epoch) << 32U) + windows_);
    order_.resize(window_.rows());
    std::iota(order_.begin(), order_.end(), 0);
    for (size_t i = 0; i < batches; ++i) {
      const size_t first = shuffled(i) * batch_size_;
      for (size_t row = 0; row < static_cast<size_t>(batch_size_); ++row) {
        order_[i * batch_size_ + row] = sized[first + row].second;
      }
    }
    is_sorted_ = true;
  }

  const engine::SourceContext context_;
  const std::unique_ptr<engine::Source> inner_;
  RecordBatch& window_;
  const std::vector<std::string_view>* records_;
  const size_t column_;
  const int64_t batch_size_;
  const int64_t seed_;
  RecordBatch batch_;

  // The inner source's.
  int64_t splits_ = 0;
  engine::Split split_;
  // Where the window began, and how many came before it in this epoch.
  int64_t first_split_ = 0;
  std::string start_;
  int64_t windows_ = 0;
  int64_t faults_ = 0;
  bool is_sorted_ = false;
  std::vector<size_t> order_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<engine::Source> NewBucketedSource(const engine::SourceContext& context,
                                                  const Schema* schema, RecordSource records,
                                                  size_t column, int64_t batch_size, int64_t seed) {
  return std::make_unique<BucketedSource>(context, schema, std::move(records), column, batch_size,
                                          seed);
}

}  // namespace tfext::record
