// The ops that parse a vector of strings.

#include "kernels/bridge.h"
#include "kernels/core/text/string_batch.h"
#include "kernels/recycling_allocator.h"
#include "kernels/text_tensors.h"

namespace tfext {
namespace {

// Parses the first input, and sets the op's outputs.
Status ParseRecords(tf::OpKernelContext* context, const NewLineParser& new_parser,
                    const std::vector<OutputSpec>& outputs, const WriteOptions& options = {}) {
  const tf::Tensor& records = context->input(0);
  if (records.dims() != 1) {
    return InvalidArgument("records must be a vector of strings, and has the shape ",
                           records.shape().DebugString());
  }
  const Workers workers = WorkersOf(context);
  std::vector<Segment> segments;
  TFEXT_RETURN_IF_ERROR(ParseStrings(StringsOf<std::string_view>(records), outputs.size(),
                                     new_parser, workers, &segments));
  std::vector<tf::Tensor> tensors;
  TensorList sink(RecyclingAllocator::ForOutputs(context), &tensors);
  TFEXT_RETURN_IF_ERROR(WriteBatch(segments, outputs, options, workers, &sink));
  bool fits = static_cast<int>(tensors.size()) == context->num_outputs();
  for (int i = 0; fits && i < context->num_outputs(); ++i) {
    fits = tensors[i].dtype() == context->expected_output_dtype(i);
    if (fits) context->set_output(i, std::move(tensors[i]));
  }
  return fits ? Status() : InvalidArgument("output_types does not fit the other attributes");
}

template <Layout kLayout>
class TransCsvKernel : public tf::OpKernel {
 public:
  explicit TransCsvKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Attributes attributes(context);
    format_.syntax =
        Named<RowSyntax>({"ids", "key_values", "values"}, attributes.Get<std::string>("syntax"));
    format_.type = ValueTypeOf(attributes.Get<tf::DataType>("T"));
    format_.duplicates = DuplicatesNamed(attributes.Get<std::string>("duplicates"));
    format_.id_as_value = attributes.Get<bool>("id_as_value");
    const auto delimiter = attributes.Get<std::string>("field_delim");
    OP_REQUIRES_OK(context,
                   ToTf(CheckDelimiter(delimiter, format_.syntax == RowSyntax::kKeyValues)));
    format_.delimiter = delimiter[0];
    if (kLayout == Layout::kDense) options_.max_dense_bytes = attributes.Get<int64_t>("max_bytes");
    options_.dense_remedy = "use trans_csv_id2sparse or trans_csv_kv2sparse";
  }

  void Compute(tf::OpKernelContext* context) override {
    OP_REQUIRES(context, context->input(1).dims() == 0 && context->input(2).dims() == 0,
                absl::InvalidArgumentError("max_id and default_value must be scalars"));
    RowFormat format = format_;
    format.max_id = context->input(1).scalar<int64_t>()();
    format.present_value = std::string(context->input(2).tensor_data());
    constexpr int64_t kDeepRecWidest = -1048575;
    OP_REQUIRES(context, format.max_id >= 0 || format.max_id == kDeepRecWidest,
                ToTf(InvalidArgument("max_id is negative: ", format.max_id)));
    if (format.max_id < 0) format.max_id = kWidestInBatch;
    const auto new_parser = [&format] { return SparseRowParser::For(format); };
    OP_REQUIRES_OK(context, ToTf(ParseRecords(context, new_parser,
                                              {{kLayout, format.type, format.max_id}}, options_)));
  }

 private:
  RowFormat format_;
  WriteOptions options_;
};

class ParseKeyValuesKernel : public tf::OpKernel {
 public:
  explicit ParseKeyValuesKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Attributes attributes(context);
    format_.kind = KeyKindNamed(attributes.Get<std::string>("key"));
    format_.num_buckets = attributes.Get<int64_t>("num_buckets");
    format_.colon = ByteOf(attributes.Get<std::string>("kv_delim"));
    format_.hash = kFingerprint;
    const auto delimiter = attributes.Get<std::string>("field_delim");
    OP_REQUIRES_OK(context, ToTf(CheckDelimiter(delimiter, /*has_keys=*/false)));
    format_.delimiter = delimiter[0];
  }

  void Compute(tf::OpKernelContext* context) override {
    const auto new_parser = [this] { return NewKeyValuesParser(format_); };
    OP_REQUIRES_OK(context, ToTf(ParseRecords(context, new_parser, {kKeyValuesOutput})));
  }

 private:
  KeyFormat format_;
};

class ParseLibsvmKernel : public tf::OpKernel {
 public:
  explicit ParseLibsvmKernel(tf::OpKernelConstruction* context)
      : OpKernel(context), options_(LibsvmOptionsOf(Attributes(context))) {}

  void Compute(tf::OpKernelContext* context) override {
    const auto new_parser = [this] { return NewLibsvmParser(options_); };
    OP_REQUIRES_OK(context, ToTf(ParseRecords(context, new_parser, LibsvmOutputs(options_))));
  }

 private:
  LibsvmOptions options_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>TransCsvSparse").Device(tf::DEVICE_CPU),
                        TransCsvKernel<Layout::kSparse>);
REGISTER_KERNEL_BUILDER(Name("TfExt>TransCsvDense").Device(tf::DEVICE_CPU),
                        TransCsvKernel<Layout::kDense>);
REGISTER_KERNEL_BUILDER(Name("TfExt>ParseKeyValues").Device(tf::DEVICE_CPU), ParseKeyValuesKernel);
REGISTER_KERNEL_BUILDER(Name("TfExt>ParseLibsvm").Device(tf::DEVICE_CPU), ParseLibsvmKernel);

}  // namespace
}  // namespace tfext
