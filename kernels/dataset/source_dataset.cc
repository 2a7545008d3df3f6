#include "kernels/dataset/source_dataset.h"

#include <algorithm>
#include <mutex>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/base/value_formats.h"
#include "kernels/core/io/remote.h"
#include "kernels/dataset/epoch_counter.h"
#include "kernels/dataset/file_systems.h"
#include "kernels/dataset/source_iterator.h"

namespace tfext {
namespace {

// Hands each split of each epoch to one tf.data service worker. It owns the epoch number there.
class SplitCounter : public tf::data::SplitProvider {
 public:
  SplitCounter(int64_t splits, const engine::BatchOptions& options, engine::EpochCounter* counter)
      : splits_(splits),
        epochs_(options.epochs),
        counter_(counter),
        first_epoch_(options.first_epoch) {}

  absl::Status GetNext(tf::Tensor* split, bool* end_of_splits) override {
    const std::lock_guard lock(mutex_);
    // The dispatcher makes a provider for each iteration, which has to be a new epoch.
    if (engine::EpochCounter* const counter = std::exchange(counter_, nullptr)) {
      first_epoch_ += counter->fetch_add(std::max<int64_t>(epochs_, 1));
    }
    *end_of_splits =
        splits_ == 0 || (epochs_ != engine::BatchOptions::kEndless && given_ / splits_ >= epochs_);
    if (*end_of_splits) return {};
    *split = tf::Tensor(tf::DT_INT64, {2});
    split->vec<int64_t>()(0) = first_epoch_ + given_ / splits_;
    split->vec<int64_t>()(1) = given_ % splits_;
    ++given_;
    return {};
  }

  absl::Status Reset() override {
    const std::lock_guard lock(mutex_);
    if (given_ > 0) first_epoch_ += (given_ + splits_ - 1) / splits_;
    given_ = 0;
    return {};
  }

  absl::Status Save(std::function<std::string(std::string)> key,
                    tf::data::IteratorStateWriter* writer) override {
    const std::lock_guard lock(mutex_);
    TF_RETURN_IF_ERROR(writer->WriteScalar(key("first_epoch"), first_epoch_));
    return writer->WriteScalar(key("given"), given_);
  }

  absl::Status Restore(std::function<std::string(std::string)> key,
                       tf::data::IteratorStateReader* reader) override {
    const std::lock_guard lock(mutex_);
    counter_ = nullptr;
    TF_RETURN_IF_ERROR(reader->ReadScalar(key("first_epoch"), &first_epoch_));
    return reader->ReadScalar(key("given"), &given_);
  }

 private:
  const int64_t splits_;
  const int64_t epochs_;
  std::mutex mutex_;
  // Until the first split is given.
  engine::EpochCounter* counter_;
  int64_t first_epoch_;
  int64_t given_ = 0;
};

}  // namespace

SourceDataset::SourceDataset(tf::OpKernelContext* context, std::unique_ptr<engine::Dataset> core,
                             const std::string& identity)
    : DatasetBase(tf::data::DatasetContext(context)),
      identity_(identity),
      reporter_(identity),
      core_(std::move(core)) {
  const tf::NodeDef& node = context->op_kernel().def();
  context->SetStatus(tf::GetNodeAttr(node, "output_types", &output_types_));
  context->SetStatus(tf::GetNodeAttr(node, "output_shapes", &output_shapes_));
  if (std::vector<std::string> parts; tf::TryGetNodeAttr(node, "packing", &parts)) {
    context->SetStatus(ToTf(packing_.Parse(parts)));
  }
  for (int i = 0; i < context->num_inputs(); ++i) inputs_.push_back(context->input(i));
  for (const auto& [name, value] : node.attr()) {
    // AddDataset() sets these itself.
    if (name[0] != '_' && name != "output_types" && name != "output_shapes" && name != "metadata") {
      attributes_.emplace_back(name, value);
    }
  }
}

Status SourceDataset::Open(std::vector<std::string> names, bool resolve) {
  std::string store;
  if (type_string() == "TfExt>SourceDataset") {
    // The core has accepted them.
    const Value options = ParseCbor(StringsOf<std::string>(inputs_[1])[0]).value_or(Value());
    store = Options(options).Text("store");
  }
  const io::FileSystem& files = io::WithRemoteFiles(TensorFlowFileSystems(), store);
  if (resolve) TFEXT_RETURN_IF_ERROR(core_->Resolve(files, reporter_.get(), &names));
  if (core_->settings().shuffle) {
    // Under `interleave`, one identity opens many sets of files, each with its own epochs.
    uint32_t paths_crc = 0;
    for (const std::string& path : names) paths_crc = Crc32c(path, paths_crc);
    counter_ = EpochCounterOf(Cat(identity_, "/", paths_crc));
  }
  return core_->Open(files, std::move(names), reporter_.get(), identity_);
}

const SourceDataset* SourceDataset::From(const tf::data::DatasetBase* dataset) {
  const std::string& op = dataset->type_string();
  const bool is_ours = op == "TfExt>SourceDataset" || op == "TfExt>RecordDataset";
  return is_ours ? static_cast<const SourceDataset*>(dataset) : nullptr;
}

int64_t SourceDataset::CardinalityInternal(tf::data::CardinalityOptions) const {
  const std::optional<int64_t> length = core_->Length();
  if (!length) return tf::data::kUnknownCardinality;
  return *length == engine::Dataset::kEndless ? tf::data::kInfiniteCardinality : *length;
}

absl::Status SourceDataset::MakeSplitProviders(
    std::vector<std::unique_ptr<tf::data::SplitProvider>>* providers) const {
  if (core_->settings().shard.count > 1) {
    return absl::InvalidArgumentError(
        "shard= cannot be combined with the dynamic sharding of tf.data service");
  }
  int64_t splits = 0;
  TF_RETURN_IF_ERROR(ToTf(core_->CountSplits(&splits)));
  providers->push_back(
      std::make_unique<SplitCounter>(splits, core_->settings().batching, counter_));
  return {};
}

std::unique_ptr<tf::data::IteratorBase> SourceDataset::MakeIteratorInternal(
    const std::string& prefix) const {
  return NewSourceIterator(this, prefix);
}

absl::Status SourceDataset::AsGraphDefInternal(tf::data::SerializationContext*,
                                               DatasetGraphDefBuilder* builder,
                                               tf::Node** node) const {
  std::vector<tf::Node*> inputs;
  for (const tf::Tensor& input : inputs_) {
    TF_RETURN_IF_ERROR(builder->AddTensor(input, &inputs.emplace_back()));
  }
  const std::vector<std::pair<absl::string_view, tf::AttrValue>> attributes(attributes_.begin(),
                                                                            attributes_.end());
  return builder->AddDataset(this, inputs, attributes, node);
}

}  // namespace tfext
