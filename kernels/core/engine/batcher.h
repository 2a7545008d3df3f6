#ifndef KERNELS_CORE_ENGINE_BATCHER_H_
#define KERNELS_CORE_ENGINE_BATCHER_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"
#include "kernels/core/engine/fault_policy.h"
#include "kernels/core/engine/source.h"

namespace tfext::engine {

struct BatchOptions {
  static constexpr int64_t kEndless = -1;

  int64_t batch_size = 1;
  bool drop_remainder = false;
  int64_t first_epoch = 0;
  int64_t epochs = 1;
};

// A batcher's place. Cheap to copy, however much state the source has.
struct Bookmark {
  // What Batcher::Restore() takes. Empty for a default bookmark.
  std::string Serialize() const;

  // Collected rows and a held error cannot be saved. So a place is an earlier state without them,
  // plus the number of results since, which Restore() reads again and throws away.
  std::shared_ptr<const std::string> snapshot;
  uint64_t results_since = 0;
  // The options under which those results were cut.
  uint64_t batching = 0;
};

// Walks the splits of each epoch, cuts batches, applies the error policy and knows its place.
// Batches span splits but not epochs.
class Batcher {
 public:
  // Hands out splits in place of the plain order, and nothing at the end.
  using SplitFeed = std::function<Status(std::optional<Split>*)>;

  // `source` and `faults` must outlive the batcher.
  Batcher(Source* source, FaultPolicy* faults, const BatchOptions& options,
          SplitFeed feed = nullptr);

  // kItem: the source holds a batch, until the next call. kFault: `*error` is to be raised.
  Step Next(Status* error);

  // The fault that ended the last batch, if one did. The next call returns it.
  const Status& upcoming_error() const { return held_error_; }

  // The place after the last result.
  const Bookmark& bookmark() const { return bookmark_; }
  std::string Position() const { return bookmark_.Serialize(); }
  // Moves a new batcher there.
  Status Restore(std::string_view position);

 private:
  // The numbers are stored in checkpoints.
  enum class Phase : uint32_t { kStart = 0, kToBegin = 1, kReading = 2, kBetween = 3, kDone = 4 };

  Step Advance(Status* error);
  Status NextSplit(std::optional<Split>* next);
  // The options that decide how rows and faults become results, as one number.
  uint64_t batching() const;
  void set_batching(uint64_t batching);
  bool CanSnapshot() const;
  void TakeSnapshot();
  Status Replay(uint64_t results, uint64_t saved_batching);

  Source* source_;
  FaultPolicy* faults_;
  BatchOptions options_;
  SplitFeed feed_;

  Phase phase_ = Phase::kStart;
  Split split_;
  bool epoch_had_batch_ = false;
  bool source_holds_batch_ = false;
  Status held_error_;
  Bookmark bookmark_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_BATCHER_H_
