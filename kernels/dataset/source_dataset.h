#ifndef KERNELS_DATASET_SOURCE_DATASET_H_
#define KERNELS_DATASET_SOURCE_DATASET_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/engine/dataset.h"
#include "kernels/core/engine/iterator.h"
#include "kernels/dataset/bridge.h"
#include "kernels/dataset/packing.h"
#include "kernels/dataset/reporters.h"
#include "tensorflow/core/framework/dataset.h"

namespace tfext {

// Any of the engine's datasets as a tf.data dataset.
class SourceDataset : public tf::data::DatasetBase {
 public:
  // `identity` names the dataset's report and its count of epochs.
  SourceDataset(tf::OpKernelContext* context, std::unique_ptr<engine::Dataset> core,
                const std::string& identity);

  // Must follow construction. With `resolve`, the names may be patterns or directories.
  Status Open(std::vector<std::string> names, bool resolve);

  // Null for a dataset of another kind.
  static const SourceDataset* From(const tf::data::DatasetBase* dataset);

  const engine::Dataset& core() const { return *core_; }
  const Packing& packing() const { return packing_; }
  // Null if all epochs are alike.
  engine::EpochCounter* epoch_counter() const { return counter_; }

  const tf::DataTypeVector& output_dtypes() const override { return output_types_; }
  const std::vector<tf::PartialTensorShape>& output_shapes() const override {
    return output_shapes_;
  }
  std::string DebugString() const override { return type_string(); }
  absl::Status InputDatasets(std::vector<const DatasetBase*>*) const override { return {}; }
  absl::Status CheckExternalState() const override { return {}; }
  int64_t CardinalityInternal(tf::data::CardinalityOptions) const override;
  absl::Status MakeSplitProviders(
      std::vector<std::unique_ptr<tf::data::SplitProvider>>* providers) const override;

 protected:
  std::unique_ptr<tf::data::IteratorBase> MakeIteratorInternal(
      const std::string& prefix) const override;
  absl::Status AsGraphDefInternal(tf::data::SerializationContext* context,
                                  DatasetGraphDefBuilder* builder, tf::Node** node) const override;

 private:
  const std::string identity_;
  const SharedReporter reporter_;
  const std::unique_ptr<engine::Dataset> core_;
  engine::EpochCounter* counter_ = nullptr;
  Packing packing_;
  tf::DataTypeVector output_types_;
  std::vector<tf::PartialTensorShape> output_shapes_;
  // What the op was given, which is all that a graph needs to make it again.
  std::vector<tf::Tensor> inputs_;
  std::vector<std::pair<std::string, tf::AttrValue>> attributes_;
};

}  // namespace tfext

#endif  // KERNELS_DATASET_SOURCE_DATASET_H_
