// The trans_csv ops and parse_key_values.

#include "kernels/core/text/rows/string_batch.h"
#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/sparse/key_values.h"
#include "kernels/core/text/sparse/sparse_rows.h"
#include "kernels/dataset/attributes.h"
#include "kernels/dataset/tensor_sink.h"

namespace tfext::text {
namespace {

// Parses the first input into the op's outputs.
void ParseInput(tf::OpKernelContext* context, const NewLineParser& new_parser,
                const batch::OutputSpec& output, const WriteOptions& options = {}) {
  ComputeInto(context, [&](batch::BatchSink* sink) {
    const tf::Tensor& records = context->input(0);
    if (records.dims() != 1) {
      return InvalidArgument("records must be a vector of strings, and has the shape ",
                             records.shape().DebugString());
    }
    return ParseStrings(StringsOf<std::string_view>(records), new_parser, {output}, options,
                        WorkersOf(context), sink);
  });
}

template <batch::Layout kLayout>
class TransCsvKernel : public tf::OpKernel {
 public:
  explicit TransCsvKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Value attributes = AttributesOf(def());
    Options options(attributes);
    format_.syntax =
        static_cast<RowSyntax>(options.Choice("syntax", {"ids", "key_values", "values"}));
    format_.type = static_cast<batch::Type>(context->input_type(2));
    format_.duplicates = ReadDuplicates(options);
    format_.id_as_value = options.Flag("id_as_value");
    const std::string delimiter = options.Text("field_delim");
    options.Check(CheckDelimiter(delimiter, format_.syntax == RowSyntax::kKeyValues));
    format_.delimiter = delimiter[0];
    writing_.max_dense_bytes = options.Integer("max_bytes", {0}, INT64_MAX);
    writing_.dense_remedy = "use trans_csv_id2sparse or trans_csv_kv2sparse";
    OP_REQUIRES_OK(context, ToTf(options.status()));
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
    ParseInput(context, new_parser, {"", format.type, {format.max_id}, kLayout}, writing_);
  }

 private:
  RowFormat format_;
  WriteOptions writing_;
};

class ParseKeyValuesKernel : public tf::OpKernel {
 public:
  explicit ParseKeyValuesKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Value attributes = AttributesOf(def());
    Options options(attributes);
    format_.kind = ReadKeyKind(options);
    format_.num_buckets = options.Integer("num_buckets", {0});
    const std::string colon = options.Text("kv_delim");
    format_.colon = colon.empty() ? std::nullopt : std::optional(colon[0]);
    const std::string delimiter = options.Text("field_delim");
    options.Check(CheckDelimiter(delimiter, /*has_keys=*/false));
    format_.delimiter = delimiter[0];
    OP_REQUIRES_OK(context, ToTf(options.status()));
  }

  void Compute(tf::OpKernelContext* context) override {
    ParseInput(context, [this] { return NewKeyValuesParser(format_); }, KeyValuesOutput());
  }

 private:
  KeyFormat format_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>TransCsvSparse").Device(tf::DEVICE_CPU),
                        TransCsvKernel<batch::Layout::kSparse>);
REGISTER_KERNEL_BUILDER(Name("TfExt>TransCsvDense").Device(tf::DEVICE_CPU),
                        TransCsvKernel<batch::Layout::kScattered>);
REGISTER_KERNEL_BUILDER(Name("TfExt>ParseKeyValues").Device(tf::DEVICE_CPU), ParseKeyValuesKernel);

}  // namespace

}  // namespace tfext::text
