#include "kernels/core/engine/batcher.h"

#include <utility>

namespace tfext::engine {
namespace {

// The bits of a snapshot's second word.
constexpr uint32_t kEpochHadBatch = 1;
constexpr uint32_t kHasSkipCount = 2;

// Whether a restored number can be counted on from without overflowing.
bool IsCount(int64_t number) { return number >= 0 && number <= int64_t{1} << 62U; }

Status Damaged() { return DataLoss("the checkpoint is damaged or cut short"); }

}  // namespace

std::string Bookmark::Serialize() const {
  if (snapshot == nullptr) return {};
  std::string position;
  Append(results_since, &position);
  Append(batching, &position);
  return position + *snapshot;
}

Batcher::Batcher(Source* source, FaultPolicy* faults, const BatchOptions& options, SplitFeed feed)
    : source_(source),
      faults_(faults),
      options_(options),
      feed_(std::move(feed)),
      split_{options.first_epoch, 0} {
  TakeSnapshot();
}

Step Batcher::Next(Status* error) {
  if (source_holds_batch_) source_->Clear();
  const Step step = Advance(error);
  source_holds_batch_ = step == Step::kItem;
  if (CanSnapshot() && (step == Step::kEnd || source_->ClaimSnapshot())) {
    TakeSnapshot();
  } else {
    ++bookmark_.results_since;
  }
  return step;
}

Step Batcher::Advance(Status* error) {
  if (!held_error_.ok()) {
    *error = std::exchange(held_error_, {});
    return Step::kFault;
  }
  const auto has_short_batch = [this] { return source_->rows() > 0 && !options_.drop_remainder; };
  while (phase_ != Phase::kDone) {
    if (phase_ == Phase::kToBegin) {
      source_->Begin(split_);
      phase_ = Phase::kReading;
    }
    Fault fault;
    if (phase_ == Phase::kReading) {
      const Step step = source_->Fill(options_.batch_size, &fault);
      if (step == Step::kItem) {
        epoch_had_batch_ = true;
        return step;
      }
      if (step == Step::kEnd) phase_ = Phase::kBetween;
    } else {
      std::optional<Split> next;
      fault.status = NextSplit(&next);
      const bool epoch_ends = !next || next->epoch != split_.epoch;
      phase_ = next ? Phase::kToBegin : Phase::kDone;
      split_ = next.value_or(split_);
      if (epoch_ends && fault.status.ok()) {
        faults_->Flush();
        epoch_had_batch_ = false;
        if (has_short_batch()) return Step::kItem;
        source_->Clear();
      }
    }
    if (fault.status.ok()) continue;
    if (faults_->Allows(&fault)) {
      faults_->Skip(fault);
    } else if (has_short_batch()) {
      held_error_ = std::move(fault.status);
      epoch_had_batch_ = true;
      return Step::kItem;
    } else {
      // Under drop_remainder the rows stay, and fill the next batch if the caller goes on.
      *error = std::move(fault.status);
      return Step::kFault;
    }
  }
  return Step::kEnd;
}

Status Batcher::NextSplit(std::optional<Split>* next) {
  int64_t count = 0;
  TFEXT_RETURN_IF_ERROR(source_->CountSplits(&count));
  if (feed_) {
    TFEXT_RETURN_IF_ERROR(feed_(next));
    if (!*next || ((*next)->index >= 0 && (*next)->index < count)) return {};
    next->reset();
    return FailedPrecondition("the dispatcher and this worker see different files");
  }
  if (count == 0 || options_.epochs == 0) return {};
  if (phase_ == Phase::kStart) {
    *next = split_;
  } else if (split_.index + 1 < count) {
    *next = Split{split_.epoch, split_.index + 1};
  } else if (options_.epochs != BatchOptions::kEndless) {
    if (split_.epoch + 1 - options_.first_epoch < options_.epochs)
      *next = Split{split_.epoch + 1, 0};
  } else if (epoch_had_batch_ ||
             (split_.epoch == options_.first_epoch && faults_->skipped() == 0) ||
             (source_->rows() > 0 && !options_.drop_remainder)) {
    // Endless epochs that yield nothing would spin for ever. The first may have been used up
    // by an earlier job.
    *next = Split{split_.epoch + 1, 0};
  }
  return {};
}

uint64_t Batcher::batching() const {
  return static_cast<uint64_t>(options_.batch_size) << 2U | (options_.drop_remainder ? 2U : 0U) |
         (faults_->skips() ? 1U : 0U);
}

void Batcher::set_batching(uint64_t batching) {
  options_.batch_size = static_cast<int64_t>(batching >> 2U);
  options_.drop_remainder = (batching & 2U) != 0;
  faults_->set_skips((batching & 1U) != 0);
}

bool Batcher::CanSnapshot() const {
  return held_error_.ok() && (source_holds_batch_ || source_->rows() == 0);
}

void Batcher::TakeSnapshot() {
  auto snapshot = std::make_shared<std::string>();
  constexpr size_t kUsualSize = 128;
  snapshot->reserve(kUsualSize);
  Append(static_cast<uint32_t>(phase_), snapshot.get());
  Append((epoch_had_batch_ ? kEpochHadBatch : 0) | (faults_->has_limit() ? kHasSkipCount : 0),
         snapshot.get());
  if (faults_->has_limit()) Append(faults_->skipped(), snapshot.get());
  Append(options_.first_epoch, snapshot.get());
  Append(split_.epoch, snapshot.get());
  Append(split_.index, snapshot.get());
  source_->Save(snapshot.get());
  bookmark_ = {std::move(snapshot), 0, batching()};
}

Status Batcher::Restore(std::string_view position) {
  Cursor state(position);
  const auto results = state.Read<uint64_t>();
  const auto saved_batching = state.Read<uint64_t>();
  phase_ = static_cast<Phase>(state.Read<uint32_t>());
  const auto flags = state.Read<uint32_t>();
  epoch_had_batch_ = (flags & kEpochHadBatch) != 0;
  if ((flags & kHasSkipCount) != 0) faults_->set_skipped(state.Read<int64_t>());
  options_.first_epoch = state.Read<int64_t>();
  split_.epoch = state.Read<int64_t>();
  split_.index = state.Read<int64_t>();
  if (!state.ok() || !IsCount(faults_->skipped()) || !IsCount(options_.first_epoch) ||
      !IsCount(split_.epoch) || split_.epoch < options_.first_epoch ||
      (phase_ == Phase::kStart && split_.index != 0) ||
      (saved_batching != batching() && saved_batching >> 2U == 0)) {
    return Damaged();
  }
  if (phase_ != Phase::kStart && phase_ != Phase::kDone) {
    int64_t count = 0;
    TFEXT_RETURN_IF_ERROR(source_->CountSplits(&count));
    if (phase_ > Phase::kDone || split_.index < 0 || split_.index >= count) {
      return FailedPrecondition("the checkpoint does not fit these files");
    }
    source_->Begin(split_);
    // A position is in kToBegin only between epochs, where the source starts afresh.
    if (phase_ != Phase::kToBegin) TFEXT_RETURN_IF_ERROR(source_->Restore(&state));
  }
  if (!state.ok()) return Damaged();
  TakeSnapshot();
  return Replay(results, saved_batching);
}

Status Batcher::Replay(uint64_t results, uint64_t saved_batching) {
  const BatchOptions wanted = options_;
  const uint64_t wanted_batching = batching();
  const bool differs = saved_batching != wanted_batching;
  if (differs) set_batching(saved_batching);
  faults_->set_quiet(true);
  Status error;
  int64_t epoch = split_.epoch;
  int epochs_with_snapshot = 0;
  for (uint64_t i = 0; i < results; ++i) {
    if (Next(&error) == Step::kEnd) {
      return FailedPrecondition("the files have changed since the checkpoint was made");
    }
    // A true bookmark would have moved on to one of these. Endless epochs have no other end.
    if (bookmark_.results_since == 0 && std::exchange(epoch, split_.epoch) != split_.epoch &&
        ++epochs_with_snapshot > 2) {
      return Damaged();
    }
  }
  faults_->set_quiet(false);
  set_batching(wanted_batching);
  options_ = wanted;  // The largest batch sizes do not fit into the number.
  if (!differs) return {};
  if (!CanSnapshot()) {
    return FailedPrecondition("the checkpoint was made at an error, so it needs the same",
                              " batch_size, drop_remainder and on_error");
  }
  TakeSnapshot();
  return {};
}

}  // namespace tfext::engine
