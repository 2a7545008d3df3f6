#ifndef KERNELS_CORE_ENGINE_ITERATOR_H_
#define KERNELS_CORE_ENGINE_ITERATOR_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/engine/dataset.h"
#include "kernels/core/engine/pipeline.h"

namespace tfext::engine {

// How many epochs of a shuffled dataset have been started. Each new pass goes on from there.
using EpochCounter = std::atomic<int64_t>;

// Claims the epochs of one pass, and returns the number of its first.
int64_t ClaimEpochs(const BatchOptions& options, EpochCounter* counter);

// An iterator's place. tf.data stores the members one by one, and tfe.numpy stores Serialize().
struct Checkpoint {
  static constexpr int64_t kVersion = 1;

  std::string Serialize() const;
  static Status Parse(std::string_view bytes, Checkpoint* checkpoint);
  // Fails unless this release can read that version.
  static Status CheckVersion(int64_t version);

  // Dataset::OrderChecksum().
  int64_t order = 0;
  // The value of the epoch counter.
  int64_t epochs = 0;
  // Empty before the first result.
  std::string position;
};

// What both edges iterate with. It starts a pipeline when asked, and knows the place of the last
// result that it handed out, however far the pipeline has read ahead. For one thread at a time.
class Iterator {
 public:
  // Both must outlive the iterator. The counter is used only if the dataset is shuffled.
  Iterator(const Dataset* dataset, EpochCounter* counter)
      : dataset_(*dataset), counter_(dataset->settings().shuffle ? counter : nullptr) {}

  // Whether Start() must precede Next(). An edge waits with that until it is asked for a result,
  // because starting claims an epoch and Keras makes iterators that it never reads.
  bool needs_start() const { return pipeline_ == nullptr && !ended_; }
  void Start(Host host);

  // Nothing if no result is ready within `patience`, so that the caller can look for signals.
  std::optional<Result> Next(std::chrono::milliseconds patience);

  Status Save(Checkpoint* checkpoint) const;
  // On failure the iterator is as it was.
  Status Restore(const Checkpoint& checkpoint, Host host);

 private:
  const Dataset& dataset_;
  EpochCounter* const counter_;
  std::unique_ptr<Pipeline> pipeline_;
  Bookmark position_;
  bool ended_ = false;
  // Worked out at the first checkpoint.
  mutable std::optional<uint32_t> order_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_ITERATOR_H_
