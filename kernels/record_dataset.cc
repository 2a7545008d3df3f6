#include <algorithm>
#include <utility>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/record/record_sources.h"
#include "kernels/file_dataset.h"
#include "kernels/file_systems.h"
#include "kernels/record_names.h"
#include "kernels/record_tensors.h"

namespace tfext {
namespace {

struct RecordOptions {
  Schema schema;
  SchemaOrigin origin = SchemaOrigin::kStated;
  RecordOrder order;
  bool has_length = false;
};

class RecordBatchReader : public BatchReader {
 public:
  RecordBatchReader(const RecordFiles* files, RecordTable* table, const RecordOptions& options,
                    bool single, const Progress& progress)
      : collector_(files, &options.schema, options.origin, progress),
        source_(MakeRecordSource(files, table, options.order, progress, &collector_)),
        single_(single) {}

  RowSource* source() override { return source_.get(); }

  void Attach(tf::Allocator* allocator, const Workers& workers) override {
    collector_.Attach(workers, ReserveFrom(allocator));
  }

  Status Emit(tf::Allocator* allocator, const Workers& workers,
              std::vector<tf::Tensor>* tensors) override {
    return BatchToTensors(collector_.batch(), single_, allocator, workers, tensors);
  }

 private:
  RecordCollector collector_;
  std::unique_ptr<RowSource> source_;
  bool single_;
};

class RecordDataset : public FileDataset {
 public:
  RecordDataset(tf::OpKernelContext* context, const FileDatasetOptions& file_options,
                RecordOptions options, RecordFiles files, const std::string& identity)
      : FileDataset(context, file_options, files.paths),
        options_(std::move(options)),
        files_(std::move(files)),
        table_(&files_) {
    if (!options_.order.seed) return;
    // Under `interleave`, one identity opens many sets of files, each with its own epochs.
    uint32_t paths_crc = 0;
    for (const std::string& path : files_.paths) paths_crc = Crc32c(path, paths_crc);
    counter_ = EpochCounterOf(Cat(identity, "/", paths_crc));
  }

  std::unique_ptr<BatchReader> NewReader(Progress progress) const override {
    return std::make_unique<RecordBatchReader>(&files_, &table_, options_, settings().single,
                                               progress);
  }

  EpochCounter* epoch_counter() const override { return counter_; }

  std::string OrderDescription() const override {
    const std::optional<int64_t>& seed = options_.order.seed;
    return FileDataset::OrderDescription() + (seed ? Cat(" seed ", *seed) : "");
  }

  int64_t CardinalityInternal(tf::data::CardinalityOptions) const override {
    const BatchOptions& batching = settings().batching;
    const int64_t total = ListedRecords(files_);
    if (!options_.has_length || total == kUnknownCount) return tf::data::kUnknownCardinality;
    const Shard& shard = settings().shard;
    const int64_t used = options_.order.Used(total);
    const int64_t records = used / shard.count + (shard.index < used % shard.count ? 1 : 0);
    const bool has_short_batch = !batching.drop_remainder && records % batching.batch_size != 0;
    const int64_t batches = records / batching.batch_size + (has_short_batch ? 1 : 0);
    if (batches > 0 && batching.epochs == BatchOptions::kEndless) {
      return tf::data::kInfiniteCardinality;
    }
    int64_t length = 0;
    if (__builtin_mul_overflow(batches, batching.epochs, &length)) {
      return tf::data::kUnknownCardinality;
    }
    return length;
  }

  const RecordFiles& files() const { return files_; }
  RecordTable* table() const { return &table_; }
  SchemaOrigin origin() const { return options_.origin; }

 private:
  RecordOptions options_;
  RecordFiles files_;
  // Loaded on first use, and shared by the iterators.
  mutable RecordTable table_;
  EpochCounter* counter_ = nullptr;
};

class RecordDatasetKernel : public tf::data::DatasetOpKernel {
 public:
  explicit RecordDatasetKernel(tf::OpKernelConstruction* context)
      : DatasetOpKernel(context), file_options_(context) {
    const Attributes attributes(context);
    file_options_.batching.first_epoch = attributes.Get<int64_t>("first_epoch");
    file_options_.batching.epochs = attributes.Get<int64_t>("epochs");
    options_.schema = SchemaFromAttributes(context);
    const auto origin = attributes.Get<std::string>("schema_origin");
    options_.origin = origin == "stated"    ? SchemaOrigin::kStated
                      : origin == "guessed" ? SchemaOrigin::kGuessed
                                            : SchemaOrigin::kGuessedKeys;
    if (attributes.Get<bool>("shuffle")) options_.order.seed = attributes.Get<int64_t>("seed");
    options_.order.shard = file_options_.shard;
    options_.order.equal_shards =
        file_options_.batching.drop_remainder && file_options_.shard.count > 1;
    options_.has_length = attributes.Get<bool>("has_length");
  }

 private:
  void MakeDataset(tf::OpKernelContext* context, tf::data::DatasetBase** dataset) override {
    RecordFiles files;
    files.files = &TensorFlowFileSystems();
    auto names = StringsOf<std::string>(context->input(0));
    if (file_options_.resolve) {
      OP_REQUIRES_OK(context, ToTf(ResolveRecordNames(names, &files)));
    } else {
      const auto counts = context->input(1).flat<int64_t>();
      files.paths = std::move(names);
      files.counts.assign(counts.data(), counts.data() + counts.size());
      files.index_paths = StringsOf<std::string>(context->input(2));
    }
    const auto identity = StringsOf<std::string>(context->input(3));
    OP_REQUIRES(context,
                files.counts.size() == files.paths.size() &&
                    files.index_paths.size() == files.paths.size() && identity.size() == 1,
                absl::InvalidArgumentError("the inputs do not fit the number of files"));
    *dataset = new RecordDataset(context, file_options_, options_, std::move(files), identity[0]);
  }

  FileDatasetOptions file_options_;
  RecordOptions options_;
};

// Takes the dataset as an input, so that its indexes are loaded once and live as long as it does.
class GatherRecordsKernel : public tf::OpKernel {
 public:
  explicit GatherRecordsKernel(tf::OpKernelConstruction* context)
      : OpKernel(context),
        schema_(SchemaFromAttributes(context)),
        single_(Attributes(context).Get<bool>("single")) {}

  void Compute(tf::OpKernelContext* context) override {
    tf::data::DatasetBase* dataset = nullptr;
    OP_REQUIRES_OK(context, tf::data::GetDatasetFromVariantTensor(context->input(0), &dataset));
    OP_REQUIRES(context, dataset->type_string() == "TfExt>RecordDataset",
                absl::InvalidArgumentError("the input is not a RecordDataset"));
    OP_REQUIRES_OK(context, ToTf(Gather(*static_cast<const RecordDataset*>(dataset), context)));
  }

 private:
  Status Gather(const RecordDataset& dataset, tf::OpKernelContext* context) const {
    const tf::Tensor& indices = context->input(1);
    if (indices.dims() != (single_ ? 0 : 1)) {
      return InvalidArgument("indices must be a ", single_ ? "scalar" : "vector",
                             ", and has the shape ", indices.shape().DebugString());
    }
    RecordTable* const table = dataset.table();
    TFEXT_RETURN_IF_ERROR(table->Load(nullptr));
    RecordCollector collector(&dataset.files(), &schema_, dataset.origin(), nullptr);
    for (int64_t i = 0; i < indices.NumElements(); ++i) {
      const int64_t position = indices.flat<int64_t>()(i);
      // Not OutOfRange, which tf.data would take for the end of the data.
      if (position < 0 || position >= table->size()) {
        return InvalidArgument("indices[", i, "] is ", position, ", and the dataset has ",
                               table->size(), " records");
      }
      const RecordTable::Location location = table->Locate(position);
      TFEXT_RETURN_IF_ERROR(table->CheckNumbering(location));
      Fault fault;
      if (!collector.AddFrom(table, location, &fault)) return fault.status;
    }
    return SetOutputs(collector.batch(), single_, context);
  }

  Schema schema_;
  bool single_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>RecordDataset").Device(tf::DEVICE_CPU), RecordDatasetKernel);
REGISTER_KERNEL_BUILDER(Name("TfExt>GatherRecords").Device(tf::DEVICE_CPU), GatherRecordsKernel);

}  // namespace
}  // namespace tfext
