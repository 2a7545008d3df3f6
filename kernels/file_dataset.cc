#include "kernels/file_dataset.h"

#include <algorithm>
#include <mutex>

#include "kernels/file_iterator.h"

namespace tfext {
namespace {

// Hands each split of each epoch to one tf.data service worker. It owns the epoch number there.
class SplitCounter : public tf::data::SplitProvider {
 public:
  SplitCounter(int64_t splits, const BatchOptions& options, EpochCounter* counter)
      : splits_(splits),
        epochs_(options.epochs),
        counter_(counter),
        first_epoch_(options.first_epoch) {}

  absl::Status GetNext(tf::Tensor* split, bool* end_of_splits) override {
    const std::lock_guard lock(mutex_);
    // The dispatcher makes a provider for each iteration, which has to be a new epoch.
    if (EpochCounter* const counter = std::exchange(counter_, nullptr)) {
      first_epoch_ += counter->fetch_add(std::max<int64_t>(epochs_, 1));
    }
    *end_of_splits =
        splits_ == 0 || (epochs_ != BatchOptions::kEndless && given_ / splits_ >= epochs_);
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
  EpochCounter* counter_;
  int64_t first_epoch_;
  int64_t given_ = 0;
};

}  // namespace

FileDatasetOptions::FileDatasetOptions(tf::OpKernelConstruction* context) {
  const Attributes attributes(context);
  const auto batch_size = attributes.Get<int64_t>("batch_size");
  single = batch_size == 0;
  batching.batch_size = std::max<int64_t>(batch_size, 1);
  batching.drop_remainder = attributes.Get<bool>("drop_remainder");
  batching.skip_faults = attributes.Get<std::string>("on_error") == "skip";
  shard = {attributes.Get<int64_t>("shard_index"), attributes.Get<int64_t>("shard_count")};
  resolve = attributes.Get<bool>("resolve");
  output_types = attributes.Get<tf::DataTypeVector>("output_types");
  output_shapes = attributes.Get<std::vector<tf::PartialTensorShape>>("output_shapes");
  OP_REQUIRES(context, shard.index < shard.count,
              absl::InvalidArgumentError("shard_index must be below shard_count"));
}

FileDataset::FileDataset(tf::OpKernelContext* context, FileDatasetOptions options,
                         std::vector<std::string> paths)
    : DatasetBase(tf::data::DatasetContext(context)),
      options_(std::move(options)),
      paths_(std::move(paths)) {
  for (int i = 0; i < context->num_inputs(); ++i) inputs_.push_back(context->input(i));
  for (const auto& [name, value] : context->op_kernel().def().attr()) {
    // AddDataset() sets the output attributes itself.
    if (name[0] != '_' && name != "output_types" && name != "output_shapes") {
      attributes_.emplace_back(name, value);
    }
  }
}

std::string FileDataset::OrderDescription() const {
  std::string text = Cat(type_string(), " shard ", options_.shard.index, "/", options_.shard.count);
  for (const std::string& path : paths_) text += "/" + BaseName(path);
  return text;
}

absl::Status FileDataset::MakeSplitProviders(
    std::vector<std::unique_ptr<tf::data::SplitProvider>>* providers) const {
  if (options_.shard.count > 1) {
    return absl::InvalidArgumentError(
        "shard= cannot be combined with the dynamic sharding of tf.data service");
  }
  int64_t splits = 0;
  TF_RETURN_IF_ERROR(ToTf(NewReader(nullptr)->source()->CountSplits(&splits)));
  providers->push_back(std::make_unique<SplitCounter>(splits, options_.batching, epoch_counter()));
  return {};
}

std::unique_ptr<tf::data::IteratorBase> FileDataset::MakeIteratorInternal(
    const std::string& prefix) const {
  return NewFileIterator(this, prefix + "::TfExtFile");
}

absl::Status FileDataset::AsGraphDefInternal(tf::data::SerializationContext*,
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
