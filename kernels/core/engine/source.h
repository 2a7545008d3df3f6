// The one interface below the engine: what a format supplies to be read in batches.

#ifndef KERNELS_CORE_ENGINE_SOURCE_H_
#define KERNELS_CORE_ENGINE_SOURCE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/parallel.h"
#include "kernels/core/base/reporter.h"
#include "kernels/core/base/status.h"
#include "kernels/core/batch/batch_sink.h"
#include "kernels/core/engine/fault_policy.h"
#include "kernels/core/engine/subset.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::engine {

// A piece of an epoch that can be read by itself, usually a file.
struct Split {
  int64_t epoch = 0;
  int64_t index = 0;
};

// Deals the rows of an epoch in turn to `count` readers.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;

  bool Owns(int64_t ordinal) const { return count == 1 || ordinal % count == index; }
};

// What the engine lends a source. All of it outlives the source.
struct SourceContext {
  const io::FileSystem* files = nullptr;
  const std::vector<std::string>* paths = nullptr;
  Shard shard;
  // Whether rows are delivered singly, without a batch dimension.
  bool single = false;
  Reporter* reporter = nullptr;
  const FaultPolicy* faults = nullptr;
  // The sink that Emit() will be given, for a source that reads straight into its outputs.
  batch::BatchSink* sink = nullptr;
  Workers workers;
  // Fails once the pass has been abandoned.
  io::Progress progress;
  // The source leaves out the rows whose draw is not in it.
  Subset subset = {};

  batch::Shape BatchShape(int64_t rows) const {
    return single ? batch::Shape() : batch::Shape{rows};
  }
};

// Collects the rows of one batch after another, for one pass. Used by one thread at a time.
class Source {
 public:
  virtual ~Source() = default;

  // How many splits an epoch has.
  virtual Status CountSplits(int64_t* count) = 0;

  // Makes `split` the one to read. Rows already collected stay.
  virtual void Begin(const Split& split) = 0;

  // Collects rows until there are `limit` (kItem), the split ends or a fault is met. After a
  // fault, the next call continues behind it. A live stream may give kItem with fewer rows.
  virtual Step Fill(int64_t limit, Fault* fault) = 0;

  virtual int64_t rows() const = 0;
  // Adds the collected rows to the sink, as the dataset's OutputSpecs describe them.
  virtual Status Emit(batch::BatchSink* sink) = 0;
  virtual void Clear() = 0;

  // The reading position, without the collected rows. Restore() follows Begin().
  virtual void Save(std::string* state) const = 0;
  virtual Status Restore(Cursor* state) = 0;

  // Whether to Save() after this batch. A source with much state says no until it has done enough
  // work to pay for that. A checkpoint then holds the last saved state, and restoring repeats the
  // work since.
  virtual bool ClaimSnapshot() { return true; }
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_SOURCE_H_
