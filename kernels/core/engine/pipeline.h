#ifndef KERNELS_CORE_ENGINE_PIPELINE_H_
#define KERNELS_CORE_ENGINE_PIPELINE_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string_view>
#include <thread>

#include "kernels/core/engine/batcher.h"
#include "kernels/core/engine/dataset.h"
#include "kernels/core/engine/read_ahead.h"

namespace tfext::engine {

// What an edge lends to a pass.
struct Host {
  std::unique_ptr<batch::BatchSink> sink;
  Workers workers;
  // Set if someone else decides which splits to read, as tf.data service does.
  Batcher::SplitFeed splits;
};

// One step of a pass.
struct Result {
  Step step = Step::kEnd;
  // For kItem.
  std::unique_ptr<batch::Batch> batch;
  // For kFault, the error. For kItem, the error that cut the batch short and comes next, if any.
  Status error;
  // The place after this result.
  Bookmark position;
};

// One pass over a dataset: a source, the batcher that drives it, and a thread that runs both ahead
// of the consumer and fills the sink.
class Pipeline {
 public:
  // `dataset` must outlive the pipeline.
  Pipeline(const Dataset& dataset, int64_t first_epoch, Host host);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  // Stops the thread and waits for it.
  ~Pipeline();

  // Moves a new pipeline to a saved place, and returns that place in `*restored`.
  Status Restore(std::string_view position, Bookmark* restored);

  // Nothing if no result is ready within `patience`. The first call starts the thread.
  std::optional<Result> Next(std::chrono::milliseconds patience);

 private:
  SourceContext Completed(SourceContext context);
  void Run();
  Result Produce();
  // Delivers an error after which the source cannot be trusted, in place of all further results.
  void Break(Status error);

  Host host_;
  std::atomic<bool> abandoned_{false};
  FaultPolicy faults_;
  std::unique_ptr<Source> source_;
  Batcher batcher_;
  ReadAheadQueue<Result> queue_;
  // Is set before the queue is closed.
  Status broken_;
  std::thread thread_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_PIPELINE_H_
