// What the samplers need beyond stock ops: their epoch and step, and a permutation.

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/engine/permutation.h"
#include "kernels/dataset/bridge.h"
#include "kernels/dataset/epoch_counter.h"
#include "tensorflow/core/framework/dataset.h"

namespace tfext {
namespace {

constexpr int64_t kEndless = -1;
constexpr int64_t kCheckpointVersion = 1;
constexpr int64_t kLargestCount = int64_t{1} << 62U;

struct EpochSteps {
  std::string identity;
  int64_t steps = 0;
  int64_t first_epoch = 0;
  std::string metadata;
};

class EpochStepsDataset : public tf::data::DatasetBase {
 public:
  EpochStepsDataset(tf::OpKernelContext* context, EpochSteps options)
      : DatasetBase(tf::data::DatasetContext(context)),
        options_(std::move(options)),
        counter_(
            EpochCounterOf(options_.identity.empty() ? options_.metadata : options_.identity)) {}

  const tf::DataTypeVector& output_dtypes() const override { return types_; }
  const std::vector<tf::PartialTensorShape>& output_shapes() const override { return shapes_; }
  std::string DebugString() const override { return type_string(); }
  absl::Status InputDatasets(std::vector<const DatasetBase*>*) const override { return {}; }
  absl::Status CheckExternalState() const override { return {}; }
  int64_t CardinalityInternal(tf::data::CardinalityOptions) const override {
    return options_.steps == kEndless ? tf::data::kInfiniteCardinality : options_.steps;
  }

 protected:
  std::unique_ptr<tf::data::IteratorBase> MakeIteratorInternal(
      const std::string& prefix) const override {
    return std::make_unique<Iterator>(Iterator::Params{this, prefix + "::TfExtEpochSteps"});
  }

  absl::Status AsGraphDefInternal(tf::data::SerializationContext*, DatasetGraphDefBuilder* builder,
                                  tf::Node** node) const override {
    std::vector<std::pair<absl::string_view, tf::AttrValue>> attributes = {
        {"identity", {}}, {"steps", {}}, {"first_epoch", {}}};
    attributes[0].second.set_s(options_.identity);
    attributes[1].second.set_i(options_.steps);
    attributes[2].second.set_i(options_.first_epoch);
    return builder->AddDataset(this, std::vector<tf::Node*>{}, attributes, node);
  }

 private:
  class Iterator : public tf::data::DatasetIterator<EpochStepsDataset> {
   public:
    using DatasetIterator::DatasetIterator;

    bool SymbolicCheckpointCompatible() const override { return true; }

    absl::Status Initialize(tf::data::IteratorContext* context) override {
      // A warm pipeline may or may not get to read before it is dropped, and the order of later
      // epochs must not depend on that.
      if (context->warm_start() && !context->is_restoring()) Claim();
      return {};
    }

   protected:
    absl::Status GetNextInternal(tf::data::IteratorContext*, std::vector<tf::Tensor>* tensors,
                                 bool* end_of_sequence) override {
      const std::lock_guard lock(mutex_);
      const EpochSteps& options = dataset()->options_;
      *end_of_sequence = options.steps != kEndless && step_ >= options.steps;
      if (*end_of_sequence) return {};
      // Not when the iterator is made: Keras makes some that it never reads.
      if (step_ == 0 && !has_claimed_) Claim();
      tensors->emplace_back(epoch_);
      tensors->emplace_back(step_++);
      return {};
    }

    std::shared_ptr<tf::data::model::Node> CreateNode(
        tf::data::IteratorContext*, tf::data::model::Node::Args args) const override {
      return tf::data::model::MakeSourceNode(std::move(args));
    }

    absl::Status SaveInternal(tf::data::SerializationContext*,
                              tf::data::IteratorStateWriter* writer) override {
      const std::lock_guard lock(mutex_);
      const EpochSteps& options = dataset()->options_;
      TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "version", kCheckpointVersion));
      TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "steps", options.steps));
      TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "step", step_));
      TF_RETURN_IF_ERROR(writer->WriteScalar(prefix(), "epoch", epoch_));
      return writer->WriteScalar(prefix(), "next_epoch",
                                 options.first_epoch + dataset()->counter_->load());
    }

    absl::Status RestoreInternal(tf::data::IteratorContext*,
                                 tf::data::IteratorStateReader* reader) override {
      const std::lock_guard lock(mutex_);
      const EpochSteps& options = dataset()->options_;
      int64_t version = 0;
      TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "version", &version));
      if (version != kCheckpointVersion) {
        return absl::FailedPreconditionError(
            Cat("the sampler's checkpoint has version ", version, "; upgrade tensorflow-ext"));
      }
      int64_t steps = 0;
      TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "steps", &steps));
      if (steps != options.steps) {
        return absl::FailedPreconditionError(
            "the checkpoint is of a sampler with another number of steps in an epoch");
      }
      int64_t step = 0;
      int64_t epoch = 0;
      int64_t next_epoch = 0;
      TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "step", &step));
      TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "epoch", &epoch));
      TF_RETURN_IF_ERROR(reader->ReadScalar(prefix(), "next_epoch", &next_epoch));
      const int64_t last_step = options.steps == kEndless ? kLargestCount : options.steps;
      if (step < 0 || step > last_step || std::min(epoch, next_epoch) < 0 ||
          std::max(epoch, next_epoch) > kLargestCount) {
        return absl::DataLossError("the sampler's checkpoint is damaged");
      }
      step_ = step;
      epoch_ = epoch;
      has_claimed_ = false;
      *dataset()->counter_ = next_epoch - options.first_epoch;
      return {};
    }

   private:
    void Claim() {
      epoch_ = dataset()->options_.first_epoch + (*dataset()->counter_)++;
      has_claimed_ = true;
    }

    std::mutex mutex_;
    bool has_claimed_ = false;
    int64_t epoch_ = 0;
    int64_t step_ = 0;
  };

  const EpochSteps options_;
  engine::EpochCounter* const counter_;
  const tf::DataTypeVector types_{tf::DT_INT64, tf::DT_INT64};
  const std::vector<tf::PartialTensorShape> shapes_{tf::TensorShape(), tf::TensorShape()};
};

class EpochStepsKernel : public tf::data::DatasetOpKernel {
 public:
  explicit EpochStepsKernel(tf::OpKernelConstruction* context) : DatasetOpKernel(context) {
    const Attributes attributes(context);
    options_ = {attributes.Get<std::string>("identity"), attributes.Get<int64_t>("steps"),
                attributes.Get<int64_t>("first_epoch"), attributes.Get<std::string>("metadata")};
  }

 protected:
  void MakeDataset(tf::OpKernelContext* context, tf::data::DatasetBase** output) override {
    *output = new EpochStepsDataset(context, options_);
  }

 private:
  EpochSteps options_;
};

// TensorFlow's RandomIndexShuffle will not do: for a count of one more than a power of two, such as
// 65537, it gives one position twice and another never.
class PermutedPositionsKernel : public tf::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor& drawn = context->input(0);
    for (int i = 1; i < context->num_inputs(); ++i) {
      OP_REQUIRES(context, context->input(i).dims() == 0,
                  absl::InvalidArgumentError("count, seed and first_pass must be scalars"));
    }
    const int64_t count = context->input(1).scalar<int64_t>()();
    const uint64_t seed = context->input(2).scalar<int64_t>()();
    const uint64_t first_pass = context->input(3).scalar<int64_t>()();
    OP_REQUIRES(context, count > 0, absl::InvalidArgumentError("count must be positive"));
    tf::Tensor* positions = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, drawn.shape(), &positions));
    std::optional<engine::Permutation> permutation;
    uint64_t pass = 0;
    for (int64_t i = 0; i < drawn.NumElements(); ++i) {
      const uint64_t number = drawn.flat<int64_t>()(i);
      if (!permutation || pass != number / count) {
        pass = number / count;
        permutation.emplace(count, seed, first_pass + pass);
      }
      positions->flat<int64_t>()(i) = static_cast<int64_t>((*permutation)(number % count));
    }
  }
};

REGISTER_KERNEL_BUILDER(Name("TfExt>PermutedPositions").Device(tf::DEVICE_CPU),
                        PermutedPositionsKernel);
REGISTER_KERNEL_BUILDER(Name("TfExt>EpochStepsDataset").Device(tf::DEVICE_CPU), EpochStepsKernel);

}  // namespace
}  // namespace tfext
