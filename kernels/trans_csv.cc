#include "kernels/bridge.h"
#include "kernels/core/text/sparse_rows.h"
#include "kernels/core/text/tokenizer.h"

namespace tfext {
namespace {

template <typename T>
class TransCsvKernel : public tf::OpKernel {
 public:
  explicit TransCsvKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Attributes attributes(context);
    const auto syntax = attributes.Get<std::string>("syntax");
    format_.syntax = syntax == "ids"      ? RowSyntax::kIds
                     : syntax == "values" ? RowSyntax::kValues
                                          : RowSyntax::kKeyValues;
    const auto duplicates = attributes.Get<std::string>("duplicates");
    format_.duplicates = duplicates == "keep"   ? Duplicates::kKeep
                         : duplicates == "last" ? Duplicates::kLast
                         : duplicates == "sum"  ? Duplicates::kSum
                                                : Duplicates::kError;
    format_.id_as_value = attributes.Get<bool>("id_as_value");
    const auto delimiter = attributes.Get<std::string>("field_delim");
    OP_REQUIRES_OK(context,
                   ToTf(CheckDelimiter(delimiter, format_.syntax == RowSyntax::kKeyValues)));
    format_.delimiter = delimiter[0];
  }

  void Compute(tf::OpKernelContext* context) final {
    const tf::Tensor& records = context->input(0);
    OP_REQUIRES(context, records.dims() == 1,
                ToTf(InvalidArgument("records must be a vector of strings, and has the shape ",
                                     records.shape().DebugString())));
    OP_REQUIRES(context, context->input(1).dims() == 0 && context->input(2).dims() == 0,
                absl::InvalidArgumentError("max_id and default_value must be scalars"));
    RowFormat<T> format = format_;
    format.max_id = context->input(1).scalar<int64_t>()();
    format.present_value = context->input(2).scalar<T>()();
    constexpr int64_t kDeepRecWidest = -1048575;
    OP_REQUIRES(context, format.max_id >= 0 || format.max_id == kDeepRecWidest,
                ToTf(InvalidArgument("max_id is negative: ", format.max_id)));
    if (format.max_id < 0) format.max_id = kWidestInBatch;

    const Workers workers = WorkersOf(context);
    SparseRows<T> rows;
    OP_REQUIRES_OK(context,
                   ToTf(rows.Parse(StringsOf<std::string_view>(records), format, workers)));
    OP_REQUIRES_OK(context, Write(rows, records.NumElements(), workers, context));
  }

 private:
  virtual absl::Status Write(const SparseRows<T>& rows, int64_t count, const Workers& workers,
                             tf::OpKernelContext* context) const = 0;

  RowFormat<T> format_;
};

template <typename T>
class SparseKernel : public TransCsvKernel<T> {
 public:
  using TransCsvKernel<T>::TransCsvKernel;

 private:
  absl::Status Write(const SparseRows<T>& rows, int64_t count, const Workers& workers,
                     tf::OpKernelContext* context) const override {
    tf::Tensor* indices = nullptr;
    tf::Tensor* values = nullptr;
    tf::Tensor* shape = nullptr;
    TF_RETURN_IF_ERROR(context->allocate_output(0, {rows.entries(), 2}, &indices, GpuCompatible()));
    TF_RETURN_IF_ERROR(context->allocate_output(1, {rows.entries()}, &values, GpuCompatible()));
    TF_RETURN_IF_ERROR(context->allocate_output(2, {2}, &shape));
    shape->vec<int64_t>()(0) = count;
    shape->vec<int64_t>()(1) = rows.width();
    rows.WriteSparse(indices->flat<int64_t>().data(), values->flat<T>().data(), workers);
    return {};
  }
};

template <typename T>
class DenseKernel : public TransCsvKernel<T> {
 public:
  explicit DenseKernel(tf::OpKernelConstruction* context)
      : TransCsvKernel<T>(context), max_bytes_(Attributes(context).Get<int64_t>("max_bytes")) {}

 private:
  absl::Status Write(const SparseRows<T>& rows, int64_t count, const Workers& workers,
                     tf::OpKernelContext* context) const override {
    if (count > 0 && rows.width() > max_bytes_ / static_cast<int64_t>(sizeof(T)) / count) {
      return ToTf(InvalidArgument("a dense output of ", count, " x ", rows.width(),
                                  " would take more than max_bytes = ", max_bytes_,
                                  "; use trans_csv_id2sparse or trans_csv_kv2sparse"));
    }
    tf::Tensor* matrix = nullptr;
    TF_RETURN_IF_ERROR(
        context->allocate_output(0, {count, rows.width()}, &matrix, GpuCompatible()));
    rows.WriteDense(matrix->flat<T>().data(), workers);
    return {};
  }

  int64_t max_bytes_;
};

#define TFEXT_REGISTER(T)                                                         \
  REGISTER_KERNEL_BUILDER(                                                        \
      Name("TfExt>TransCsvSparse").Device(tf::DEVICE_CPU).TypeConstraint<T>("T"), \
      SparseKernel<T>);                                                           \
  REGISTER_KERNEL_BUILDER(                                                        \
      Name("TfExt>TransCsvDense").Device(tf::DEVICE_CPU).TypeConstraint<T>("T"), DenseKernel<T>)

TFEXT_REGISTER(int32_t);
TFEXT_REGISTER(int64_t);
TFEXT_REGISTER(float);
TFEXT_REGISTER(double);

}  // namespace
}  // namespace tfext
