// The base of every file source. It owns file order, shards, splits, checkpoints, the error
// policy, cancellation and read-ahead. A format supplies a BatchReader.

#ifndef KERNELS_FILE_DATASET_H_
#define KERNELS_FILE_DATASET_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/bridge.h"
#include "kernels/core/base/batcher.h"
#include "kernels/core/base/input_stream.h"
#include "kernels/core/base/row_source.h"
#include "kernels/epoch_counter.h"
#include "tensorflow/core/framework/dataset.h"

namespace tfext {

// The attributes that ops/file_dataset_op.h gives every source.
struct FileDatasetOptions {
  explicit FileDatasetOptions(tf::OpKernelConstruction* context);

  // Elements have no batch dimension; batching.batch_size is then 1.
  bool single = false;
  BatchOptions batching;
  Shard shard;
  // Whether the names may still be patterns or directories.
  bool resolve = false;
  tf::DataTypeVector output_types;
  std::vector<tf::PartialTensorShape> output_shapes;
};

// One pass over a dataset's files. Used by one thread at a time.
class BatchReader {
 public:
  virtual ~BatchReader() = default;

  virtual RowSource* source() = 0;

  // Comes before the first row is read, with what Emit() will be given. Both outlive the reader.
  // So a source can use several threads, and can read straight into its outputs.
  virtual void Attach(tf::Allocator* /*allocator*/, const Workers& /*workers*/) {}

  // Turns the rows that the source has collected into tensors. The allocator recycles the memory
  // of earlier batches, so a new tensor holds arbitrary bytes.
  virtual Status Emit(tf::Allocator* allocator, const Workers& workers,
                      std::vector<tf::Tensor>* tensors) = 0;
};

class FileDataset : public tf::data::DatasetBase {
 public:
  FileDataset(tf::OpKernelContext* context, FileDatasetOptions options,
              std::vector<std::string> paths);

  // `progress` fails once the iterator is cancelled.
  virtual std::unique_ptr<BatchReader> NewReader(Progress progress) const = 0;

  // Null if all epochs are alike.
  virtual EpochCounter* epoch_counter() const { return nullptr; }

  // A live stream has no checkpoints, and Ctrl-C ends a wait for it.
  virtual bool reads_stream() const { return false; }

  // What decides the order of elements. A checkpoint fits only a dataset with the same text.
  // It names files without their directory, so that data can move.
  virtual std::string OrderDescription() const;

  const FileDatasetOptions& settings() const { return options_; }
  const std::vector<std::string>& paths() const { return paths_; }

  const tf::DataTypeVector& output_dtypes() const final { return options_.output_types; }
  const std::vector<tf::PartialTensorShape>& output_shapes() const final {
    return options_.output_shapes;
  }
  std::string DebugString() const final { return type_string(); }
  absl::Status InputDatasets(std::vector<const DatasetBase*>*) const final { return {}; }
  absl::Status CheckExternalState() const final { return {}; }
  absl::Status MakeSplitProviders(
      std::vector<std::unique_ptr<tf::data::SplitProvider>>* providers) const final;

 protected:
  std::unique_ptr<tf::data::IteratorBase> MakeIteratorInternal(
      const std::string& prefix) const final;
  absl::Status AsGraphDefInternal(tf::data::SerializationContext* context,
                                  DatasetGraphDefBuilder* builder, tf::Node** node) const final;

 private:
  FileDatasetOptions options_;
  std::vector<std::string> paths_;
  // What the op was given, which is all that a graph needs to make it again.
  std::vector<tf::Tensor> inputs_;
  std::vector<std::pair<std::string, tf::AttrValue>> attributes_;
};

}  // namespace tfext

#endif  // KERNELS_FILE_DATASET_H_
