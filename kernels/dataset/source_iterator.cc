#include "kernels/dataset/source_iterator.h"

#include <algorithm>
#include <mutex>
#include <optional>

#include "kernels/core/base/interrupt.h"
#include "kernels/core/base/throwing.h"
#include "kernels/dataset/python_hooks.h"
#include "kernels/dataset/string_packer.h"
#include "kernels/dataset/tensor_sink.h"
#include "tensorflow/core/framework/cancellation.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/function.h"

namespace tfext {
namespace {

using tf::data::IteratorContext;

// The pipeline's pool: the inter-op threads, or its private ones. Sharing out one batch is
// parallelism within an op, so the settings for that limit it too.
Workers PipelineWorkers(IteratorContext* context) {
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

engine::Batcher::SplitFeed FeedFrom(std::shared_ptr<tf::data::SplitProvider> provider) {
  if (provider == nullptr) return nullptr;
  return [provider = std::move(provider)](std::optional<engine::Split>* next) -> Status {
    tf::Tensor split;
    bool end = false;
    TFEXT_RETURN_IF_ERROR(FromTf(provider->GetNext(&split, &end)));
    if (end) return {};
    if (split.dtype() != tf::DT_INT64 || split.NumElements() != 2) {
      return FailedPrecondition("the dispatcher has sent a split of another dataset");
    }
    *next = engine::Split{split.flat<int64_t>()(0), split.flat<int64_t>()(1)};
    return {};
  };
}

class SourceIterator : public tf::data::DatasetIterator<SourceDataset> {
 public:
  explicit SourceIterator(const Params& params)
      : DatasetIterator(params), core_(&params.dataset->core(), params.dataset->epoch_counter()) {}

  bool SymbolicCheckpointCompatible() const override { return true; }

  absl::Status Initialize(IteratorContext* context) override {
    if (!context->split_providers().empty()) splits_ = context->split_providers()[0];
    if (!context->warm_start() || context->is_restoring()) return {};
    // A warm pipeline may or may not get to read before it is dropped, and the shards of a dataset
    // must agree on the epoch. So it is claimed now.
    return Guarded([&] {
      core_.Start(HostOf(context, splits_));
      return absl::OkStatus();
    });
  }

 protected:
  std::shared_ptr<tf::data::model::Node> CreateNode(
      IteratorContext*, tf::data::model::Node::Args args) const override {
    return tf::data::model::MakeSourceNode(std::move(args));
  }

  absl::Status GetNextInternal(IteratorContext* context, std::vector<tf::Tensor>* tensors,
                               bool* end_of_sequence) override {
    return Guarded([&] { return Next(context, tensors, end_of_sequence); });
  }

  absl::Status SaveInternal(tf::data::SerializationContext*,
                            tf::data::IteratorStateWriter* writer) override {
    return Guarded([&] { return SaveTo(writer); });
  }

  absl::Status RestoreInternal(IteratorContext* context,
                               tf::data::IteratorStateReader* reader) override {
    return Guarded([&] { return RestoreFrom(context, reader); });
  }

 private:
  // Runs `work` under the lock. An exception that reached TensorFlow would end the process.
  template <typename Work>
  absl::Status Guarded(const Work& work) try {
    PrepareToThrow();
    const std::lock_guard lock(mutex_);
    return work();
  } catch (const std::exception&) {
    return ToTf(CurrentException());
  }

  absl::Status Next(IteratorContext* context, std::vector<tf::Tensor>* tensors,
                    bool* end_of_sequence) {
    *end_of_sequence = false;
    if (core_.needs_start()) core_.Start(HostOf(context, splits_));
    std::optional<engine::Result> result = core_.Next({});
    if (!result) TF_RETURN_IF_ERROR(Wait(context->cancellation_manager(), &result));
    if (result->step == Step::kFault) return ToTf(result->error);
    *end_of_sequence = result->step == Step::kEnd;
    if (*end_of_sequence) return {};
    // Keras stops after len(dataset) batches, so it would never meet an error behind the last.
    if (!result->error.ok() && dataset()->Cardinality(tf::data::CardinalityOptions()) > 0) {
      dataset()->core().reporter()->Warn("a batch ends early at this error: " +
                                         result->error.message());
    }
    tensors->clear();
    auto& batch = static_cast<TensorBatch&>(*result->batch);
    return ToTf(dataset()->packing().Pack(std::move(batch.tensors), tensors));
  }

  absl::Status SaveTo(tf::data::IteratorStateWriter* writer) {
    if (splits_ != nullptr) {
      return absl::UnimplementedError("a dynamically sharded iterator cannot be checkpointed");
    }
    engine::Checkpoint saved;
    TF_RETURN_IF_ERROR(ToTf(core_.Save(&saved)));
    TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "version", engine::Checkpoint::kVersion));
    TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "order", saved.order));
    TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "epochs", saved.epochs));
    tf::tstring position;
    AssignChecked(saved.position, &position);
    return writer->WriteScalar(prefix(), "position", position);
  }

  absl::Status RestoreFrom(IteratorContext* context, tf::data::IteratorStateReader* reader) {
    int64_t version = 0;
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "version", &version));
    TF_RETURN_IF_ERROR(ToTf(engine::Checkpoint::CheckVersion(version)));
    engine::Checkpoint saved;
    tf::tstring position;
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "order", &saved.order));
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "epochs", &saved.epochs));
    TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "position", &position));
    saved.position.assign(position.data(), position.size());
    return ToTf(core_.Restore(saved, HostOf(context, nullptr)));
  }

  static engine::Host HostOf(IteratorContext* context,
                             std::shared_ptr<tf::data::SplitProvider> splits) {
    auto allocator = RecyclingAllocator::Over(context->allocator(GpuCompatible()));
    return {std::make_unique<TensorSink>(std::move(allocator)), PipelineWorkers(context),
            FeedFrom(std::move(splits))};
  }

  // Fails if the op is cancelled, or Ctrl-C ends the wait for a stream. No result is lost by that.
  absl::Status Wait(tf::CancellationManager* manager, std::optional<engine::Result>* result) {
    std::optional<InterruptWatch> watch;
    if (dataset()->core().reads_stream()) watch.emplace();
    while (true) {
      *result = core_.Next(std::chrono::milliseconds(10));
      if (*result) return {};
      if (manager != nullptr && (manager->IsCancelling() || manager->IsCancelled())) {
        return absl::CancelledError("the iterator was cancelled");
      }
      if (!watch || !watch->interrupted()) continue;
      // interrupts.py looks for these words.
      if (InterruptEndsWait()) return absl::CancelledError("SIGINT ended the wait for the stream");
      watch.emplace();
    }
  }

  std::shared_ptr<tf::data::SplitProvider> splits_;
  std::mutex mutex_;
  engine::Iterator core_;
};

}  // namespace

std::unique_ptr<tf::data::IteratorBase> NewSourceIterator(const SourceDataset* dataset,
                                                          const std::string& prefix) {
  // Checkpoints are stored under this name. Packing stands for a `map`, whose name is part of it.
  const char* const name = dataset->packing().empty() ? "::TfExtFile" : "::Map::TfExtFile";
  return std::make_unique<SourceIterator>(SourceIterator::Params{dataset, prefix + name});
}

}  // namespace tfext
