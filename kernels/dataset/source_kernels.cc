// The kernels of ops/source_ops.cc, which also serve the released ops.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/base/value_formats.h"
#include "kernels/core/sources/registry.h"
#include "kernels/dataset/attributes.h"
#include "kernels/dataset/released_ops.h"
#include "kernels/dataset/source_dataset.h"
#include "kernels/dataset/tensor_sink.h"

namespace tfext {
namespace {

Status NewCore(std::string_view encoded_options, std::unique_ptr<engine::Dataset>* core) {
  const std::optional<Value> options = ParseCbor(encoded_options);
  if (!options) return InvalidArgument("the options of the op are damaged");
  return sources::NewDataset(*options, core);
}

std::string OnlyString(const tf::Tensor& tensor) {
  return tensor.NumElements() == 1 ? StringsOf<std::string>(tensor)[0] : "";
}

Status CheckRank(const char* name, const tf::Tensor& tensor, bool single) {
  if (tensor.dims() == (single ? 0 : 1)) return {};
  return InvalidArgument(name, " must be a ", single ? "scalar" : "vector", ", and has the shape ",
                         tensor.shape().DebugString());
}

class SourceKernel : public tf::data::DatasetOpKernel {
 public:
  using DatasetOpKernel::DatasetOpKernel;

 protected:
  virtual Status Describe(tf::OpKernelContext* context, std::unique_ptr<engine::Dataset>* core,
                          std::string* identity) const {
    *identity = def().attr().at("metadata").s();
    return NewCore(OnlyString(context->input(1)), core);
  }

 private:
  void MakeDataset(tf::OpKernelContext* context, tf::data::DatasetBase** output) override {
    OP_REQUIRES_OK(context, ToTf(WithoutThrowing([&] { return Make(context, output); })));
  }

  Status Make(tf::OpKernelContext* context, tf::data::DatasetBase** output) const {
    std::unique_ptr<engine::Dataset> core;
    std::string identity;
    TFEXT_RETURN_IF_ERROR(Describe(context, &core, &identity));
    tf::core::RefCountPtr<SourceDataset> dataset(
        new SourceDataset(context, std::move(core), identity));
    TFEXT_RETURN_IF_ERROR(
        dataset->Open(StringsOf<std::string>(context->input(0)), def().attr().at("resolve").b()));
    *output = dataset.release();
    return {};
  }
};

class ReleasedSourceKernel : public SourceKernel {
 public:
  using SourceKernel::SourceKernel;

 private:
  Status Describe(tf::OpKernelContext* context, std::unique_ptr<engine::Dataset>* core,
                  std::string* identity) const override {
    const Value attributes = AttributesOf(def());
    if (const Value* owner = attributes.Find("stream_owner")) *identity = owner->Repr();
    Value::Dict inputs;
    if (type_string() == "TfExt>RecordDataset") {
      const auto counts = context->input(1).flat<int64_t>();
      const auto index_paths = StringsOf<std::string>(context->input(2));
      inputs = {{"counts", Value::List(counts.data(), counts.data() + counts.size())},
                {"index_paths", Value::List(index_paths.begin(), index_paths.end())}};
      *identity = OnlyString(context->input(3));
    }
    return sources::NewDataset(OptionsOfReleasedOp(type_string(), attributes, std::move(inputs)),
                               core);
  }
};

class ParseRowsKernel : public tf::OpKernel {
 public:
  explicit ParseRowsKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Value attributes = AttributesOf(def());
    if (const Value* single = attributes.Find("single")) single_ = *single->As<bool>();
    const Value* const options = attributes.Find("options");
    OP_REQUIRES_OK(
        context,
        ToTf(options != nullptr
                 ? NewCore(*options->As<std::string>(), &core_)
                 : sources::NewDataset(OptionsOfReleasedOp(type_string(), attributes), &core_)));
  }

  void Compute(tf::OpKernelContext* context) override {
    ComputeInto(context, [&](batch::BatchSink* sink) {
      const tf::Tensor& rows = context->input(0);
      TFEXT_RETURN_IF_ERROR(CheckRank("the input", rows, single_));
      return core_->Parse(StringsOf<std::string_view>(rows), single_, WorkersOf(context), sink);
    });
  }

 private:
  std::unique_ptr<engine::Dataset> core_;
  bool single_ = false;
};

// Takes the dataset as an input, so that its indexes are loaded once and live as long as it does.
class GatherRowsKernel : public tf::OpKernel {
 public:
  explicit GatherRowsKernel(tf::OpKernelConstruction* context)
      : OpKernel(context), single_(Attributes(context).Get<bool>("single")) {}

  void Compute(tf::OpKernelContext* context) override {
    tf::data::DatasetBase* input = nullptr;
    OP_REQUIRES_OK(context, tf::data::GetDatasetFromVariantTensor(context->input(0), &input));
    ComputeInto(context, [&](batch::BatchSink* sink) {
      const SourceDataset* const dataset = SourceDataset::From(input);
      if (dataset == nullptr) return InvalidArgument("the input is not a source of tensorflow-ext");
      TFEXT_RETURN_IF_ERROR(CheckRank("indices", context->input(1), single_));
      const auto indices = context->input(1).flat<int64_t>();
      return dataset->core().Gather({indices.data(), indices.data() + indices.size()}, single_,
                                    WorkersOf(context), sink);
    });
  }

 private:
  bool single_;
};

class SourceReportKernel : public tf::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) override {
    const SharedReporter reporter(OnlyString(context->input(0)));
    context->set_output(0, tf::Tensor(tf::tstring(FormatCbor(reporter.get()->Summary()))));
  }
};

#define TFEXT_REGISTER(op, kernel) REGISTER_KERNEL_BUILDER(Name(op).Device(tf::DEVICE_CPU), kernel)

TFEXT_REGISTER("TfExt>SourceDataset", SourceKernel);
TFEXT_REGISTER("TfExt>SourceReport", SourceReportKernel);
TFEXT_REGISTER("TfExt>ParseRows", ParseRowsKernel);
TFEXT_REGISTER("TfExt>GatherRows", GatherRowsKernel);

TFEXT_REGISTER("TfExt>PcapDataset", ReleasedSourceKernel);
TFEXT_REGISTER("TfExt>FlowDataset", ReleasedSourceKernel);
TFEXT_REGISTER("TfExt>RtpAudioDataset", ReleasedSourceKernel);
TFEXT_REGISTER("TfExt>TableDataset", ReleasedSourceKernel);
TFEXT_REGISTER("TfExt>LibsvmDataset", ReleasedSourceKernel);
TFEXT_REGISTER("TfExt>RecordDataset", ReleasedSourceKernel);
TFEXT_REGISTER("TfExt>ParseLibsvm", ParseRowsKernel);
TFEXT_REGISTER("TfExt>ParseRecords", ParseRowsKernel);
// Its schema is always that of its dataset.
TFEXT_REGISTER("TfExt>GatherRecords", GatherRowsKernel);

}  // namespace

}  // namespace tfext
