#include "kernels/file_iterator.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>
#include <optional>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/base/interrupt.h"
#include "kernels/core/base/read_ahead.h"
#include "kernels/core/base/skip_log.h"
#include "kernels/recycling_allocator.h"
#include "tensorflow/core/framework/cancellation.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/function.h"

namespace tfext {
namespace {

using tf::data::IteratorContext;

constexpr int64_t kCheckpointVersion = 1;

Status StreamHasNoCheckpoint() {
  return FailedPrecondition("a stream has no checkpoints, because it cannot be read again");
}

// The pipeline's pool: the inter-op threads, or its private ones. Sharing out one batch is
// parallelism within an op, so the settings for that limit it too.
Workers WorkersOf(IteratorContext* context) {
  int count = context->runner_threadpool_size();
  if (context->flr() != nullptr) {
    const tf::DeviceBase* device = context->flr()->device();
    count = std::min(count, device->tensorflow_cpu_worker_threads()->num_threads);
  }
  if (context->options() != nullptr) {
    const int most = context->options()->threading_options().max_intra_op_parallelism();
    if (most > 0) count = std::min(count, most);
  }
  return {count, *context->runner()};
}

struct Result {
  Step step = Step::kEnd;
  std::vector<tf::Tensor> tensors;
  // For kFault, the error. For kItem, the error that cut the batch short and comes next, if any.
  Status error;
  // The batcher's place after this result.
  Bookmark position;
};

// A reader, and the thread that runs it.
class Pass {
 public:
  Pass(IteratorContext* context, const FileDataset& dataset, const BatchOptions& options,
       std::shared_ptr<tf::data::SplitProvider> splits)
      : live_(dataset.reads_stream()),
        allocator_(RecyclingAllocator::Over(context->allocator(GpuCompatible()))),
        workers_(WorkersOf(context)),
        reader_(dataset.NewReader([this](uint64_t) {
          return cancelled_ ? Status(Code::kCancelled, "the iterator was cancelled") : Status();
        })),
        batcher_(reader_->source(), options, splits ? FeedFrom(std::move(splits)) : nullptr) {
    reader_->Attach(allocator_.get(), workers_);
  }

  ~Pass() {
    Cancel();
    thread_.reset();
  }

  Batcher& batcher() { return batcher_; }

  // Nothing if the pass was cancelled, or the wait for a stream interrupted.
  std::optional<Result> Next(IteratorContext* context) {
    if (thread_ == nullptr) thread_ = context->StartThread("tf_ext_read_ahead", [this] { Run(); });
    std::optional<Result> result = queue_.TryPop();
    if (!result) result = Wait(context->cancellation_manager());
    // What was read after the cancellation may have a gap before it.
    if (cancelled_) result.reset();
    return result;
  }

 private:
  Batcher::SplitFeed FeedFrom(std::shared_ptr<tf::data::SplitProvider> provider) {
    return [this, provider = std::move(provider)](std::optional<Split>* next) -> Status {
      tf::Tensor split;
      bool end = false;
      int64_t count = 0;
      TFEXT_RETURN_IF_ERROR(reader_->source()->CountSplits(&count));
      TFEXT_RETURN_IF_ERROR(FromTf(provider->GetNext(&split, &end)));
      if (end) return {};
      if (split.dtype() == tf::DT_INT64 && split.NumElements() == 2) {
        *next = Split{split.flat<int64_t>()(0), split.flat<int64_t>()(1)};
        if ((*next)->index >= 0 && (*next)->index < count) return {};
      }
      next->reset();
      return FailedPrecondition("the dispatcher and this worker see different files");
    };
  }

  void Cancel() {
    cancelled_ = true;
    queue_.Close();
  }

  std::optional<Result> Pop() {
    if (live_) {
      const InterruptWatch watch;
      while (!queue_.AwaitResult(std::chrono::milliseconds(50))) {
        if (watch.interrupted()) return std::nullopt;
      }
    }
    return queue_.Pop();
  }

  std::optional<Result> Wait(tf::CancellationManager* manager) {
    if (manager == nullptr) return Pop();
    const tf::CancellationToken token = manager->get_cancellation_token();
    if (!manager->RegisterCallback(token, [this] { Cancel(); })) return std::nullopt;
    std::optional<Result> result = Pop();
    manager->DeregisterCallback(token);
    return result;
  }

  void Run() {
    try {
      while (Produce()) {
      }
    } catch (const std::bad_alloc&) {
      const Status error(Code::kResourceExhausted, "out of memory while reading a batch");
      queue_.Push({Step::kFault, {}, error, position_}, 0);
      queue_.Push({Step::kEnd, {}, {}, position_}, 0);
    }
  }

  bool Produce() {
    Result result;
    result.step = batcher_.Next(&result.error);
    if (result.step == Step::kItem) {
      result.error = reader_->Emit(allocator_.get(), workers_, &result.tensors);
      if (result.error.ok()) {
        result.error = batcher_.upcoming_error();
      } else {
        result.step = Step::kFault;
        result.tensors.clear();
      }
    }
    result.position = position_ = batcher_.bookmark();
    size_t bytes = 0;
    for (const tf::Tensor& tensor : result.tensors) bytes += tensor.TotalBytes();
    const bool more = result.step != Step::kEnd;
    return queue_.Push(std::move(result), bytes) && more;
  }

  const bool live_;
  const RecyclingAllocator::Owner allocator_;
  const Workers workers_;
  std::atomic<bool> cancelled_{false};
  std::unique_ptr<BatchReader> reader_;
  Batcher batcher_;
  Bookmark position_;
  ReadAheadQueue<Result> queue_;
  std::unique_ptr<tf::Thread> thread_;
};

class FileIterator : public tf::data::DatasetIterator<FileDataset> {
 public:
  explicit FileIterator(const Params& params)
      : DatasetIterator(params),
        counter_(params.dataset->epoch_counter()),
        order_(Crc32c(params.dataset->OrderDescription())) {}

  bool SymbolicCheckpointCompatible() const override { return true; }

  absl::Status Initialize(IteratorContext* context) override {
    if (!context->split_providers().empty()) splits_ = context->split_providers()[0];
    return {};
  }

 protected:
  std::shared_ptr<tf::data::model::Node> CreateNode(
      IteratorContext*, tf::data::model::Node::Args args) const override {
    return tf::data::model::MakeSourceNode(std::move(args));
  }

  absl::Status GetNextInternal(IteratorContext* context, std::vector<tf::Tensor>* tensors,
                               bool* end_of_sequence) override {
    const std::lock_guard lock(mutex_);
    *end_of_sequence = ended_;
    if (ended_) return {};
    if (pass_ == nullptr) Start(context);
    std::optional<Result> result = pass_->Next(context);
    if (!result) return absl::CancelledError("the iterator was cancelled");
    position_ = std::move(result->position);
    if (result->step == Step::kFault) return ToTf(result->error);
    if (result->step == Step::kEnd) {
      pass_.reset();
      *end_of_sequence = ended_ = true;
      return {};
    }
    // Keras stops after len(dataset) batches, so it would never meet an error behind the last.
    if (!result->error.ok() && dataset()->Cardinality(tf::data::CardinalityOptions()) > 0) {
      Warn("a batch ends early at this error: " + result->error.message());
    }
    *tensors = std::move(result->tensors);
    return {};
  }

  absl::Status SaveInternal(tf::data::SerializationContext*,
                            tf::data::IteratorStateWriter* writer) override {
    const std::lock_guard lock(mutex_);
    if (splits_ != nullptr) {
      return absl::UnimplementedError("a dynamically sharded iterator cannot be checkpointed");
    }
    if (dataset()->reads_stream()) return ToTf(StreamHasNoCheckpoint());
    TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "version", kCheckpointVersion));
    TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "order", order_));
    TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "epochs", counter_ ? counter_->load() : 0));
    return writer->WriteScalar(prefix(), "position", tf::tstring(position_.Serialize()));
  }

  absl::Status RestoreInternal(IteratorContext* context,
                               tf::data::IteratorStateReader* reader) override {
    const std::lock_guard lock(mutex_);
    if (dataset()->reads_stream()) return ToTf(StreamHasNoCheckpoint());
    int64_t version = 0;
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "version", &version));
    if (version != kCheckpointVersion) {
      return ToTf(FailedPrecondition("the checkpoint has version ", version, ", and this release",
                                     " of tensorflow-ext reads version ", kCheckpointVersion));
    }
    int64_t order = 0;
    int64_t epochs = 0;
    tf::tstring position;
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "order", &order));
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "epochs", &epochs));
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "position", &position));
    if (order != order_) {
      return absl::FailedPreconditionError(
          "the checkpoint is of another dataset: the files, shard or shuffling differ");
    }
    pass_.reset();
    ended_ = false;
    position_ = {};
    if (!position.empty()) {
      pass_ = std::make_unique<Pass>(context, *dataset(), dataset()->settings().batching, nullptr);
      TF_RETURN_IF_ERROR(ToTf(pass_->batcher().Restore({position.data(), position.size()})));
      position_ = pass_->batcher().bookmark();
    }
    if (counter_ != nullptr) *counter_ = epochs;
    return {};
  }

 private:
  // At the first element, not at construction: Keras makes iterators that it never reads.
  void Start(IteratorContext* context) {
    BatchOptions options = dataset()->settings().batching;
    if (counter_ != nullptr && splits_ == nullptr) {
      // An endless pass counts as one epoch: how far it gets depends on buffers and timing, and
      // the shards of a dataset must agree on where the next one starts.
      options.first_epoch += counter_->fetch_add(std::max<int64_t>(options.epochs, 1));
    }
    pass_ = std::make_unique<Pass>(context, *dataset(), options, splits_);
  }

  EpochCounter* const counter_;
  const int64_t order_;
  std::shared_ptr<tf::data::SplitProvider> splits_;

  std::mutex mutex_;
  std::unique_ptr<Pass> pass_;
  // After the last result that was handed out; empty before the first.
  Bookmark position_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<tf::data::IteratorBase> NewFileIterator(const FileDataset* dataset,
                                                        const std::string& prefix) {
  return std::make_unique<FileIterator>(FileIterator::Params{dataset, prefix});
}

}  // namespace tfext
