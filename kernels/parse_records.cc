#include "kernels/record_tensors.h"

namespace tfext {
namespace {

class ParseRecordsKernel : public tf::OpKernel {
 public:
  explicit ParseRecordsKernel(tf::OpKernelConstruction* context)
      : OpKernel(context),
        schema_(SchemaFromAttributes(context)),
        single_(Attributes(context).Get<bool>("single")) {}

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor& serialized = context->input(0);
    OP_REQUIRES(context, serialized.dims() == (single_ ? 0 : 1),
                ToTf(InvalidArgument("serialized must be a ", single_ ? "scalar" : "vector",
                                     ", and has the shape ", serialized.shape().DebugString())));
    RecordBatch batch(&schema_);
    for (const std::string_view record : StringsOf<std::string_view>(serialized)) {
      const Status status = batch.Add(record);
      OP_REQUIRES(context, status.ok(), ToTf(status.Within("record ", batch.rows(), ": ")));
    }
    OP_REQUIRES_OK(context, ToTf(SetOutputs(batch, single_, context)));
  }

 private:
  Schema schema_;
  bool single_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>ParseRecords").Device(tf::DEVICE_CPU), ParseRecordsKernel);

}  // namespace
}  // namespace tfext
