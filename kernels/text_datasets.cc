#include <algorithm>
#include <functional>

#include "kernels/core/base/paths.h"
#include "kernels/core/text/table.h"
#include "kernels/core/text/text_source.h"
#include "kernels/file_dataset.h"
#include "kernels/file_systems.h"
#include "kernels/text_tensors.h"

namespace tfext {
namespace {

struct TextSettings {
  // Holds on to whatever its formats refer to.
  std::function<std::unique_ptr<TextFormat>()> new_format;
  TextSourceOptions source;
  WriteOptions writing;
};

class TextReader : public BatchReader {
 public:
  TextReader(FileSet files, const TextSettings& settings)
      : source_(std::move(files), settings.source, settings.new_format()),
        writing_(settings.writing) {}

  RowSource* source() override { return &source_; }

  void Attach(tf::Allocator*, const Workers& workers) override { source_.set_workers(workers); }

  Status Emit(tf::Allocator* allocator, const Workers& workers,
              std::vector<tf::Tensor>* tensors) override {
    tensors->reserve(source_.outputs().size());
    TensorList sink(allocator, tensors);
    return WriteBatch(source_.segments(), source_.outputs(), writing_, workers, &sink);
  }

 private:
  TextSource source_;
  WriteOptions writing_;
};

class TextDataset : public FileDataset {
 public:
  TextDataset(tf::OpKernelContext* context, const FileDatasetOptions& options,
              std::vector<std::string> paths, TextSettings text)
      : FileDataset(context, options, std::move(paths)), text_(std::move(text)) {}

  std::unique_ptr<BatchReader> NewReader(Progress progress) const override {
    return std::make_unique<TextReader>(
        FileSet{&TensorFlowFileSystems(), &paths(), settings().shard, std::move(progress)}, text_);
  }

  // A position counts decoded bytes.
  std::string OrderDescription() const override {
    return FileDataset::OrderDescription() + text_.source.encoding;
  }

 private:
  TextSettings text_;
};

// Reads the columns of ops/text_ops.cc, which are spread over lists.
Status ReadColumns(const Attributes& attributes, std::vector<ColumnSpec>* columns) {
  using Strings = std::vector<std::string>;
  using Integers = std::vector<int64_t>;
  const auto kinds = attributes.Get<Strings>("kinds");
  const auto types = attributes.Get<tf::DataTypeVector>("dtypes");
  const auto layouts = attributes.Get<Strings>("layouts");
  const auto sizes = attributes.Get<Integers>("sizes");
  const auto defaults = attributes.Get<Strings>("defaults");
  const auto delimiters = attributes.Get<Strings>("list_delimiters");
  const auto modes = attributes.Get<Strings>("modes");
  const auto counts = attributes.Get<Integers>("source_counts");
  const auto names = attributes.Get<Strings>("source_names");
  const auto positions = attributes.Get<Integers>("source_positions");
  const Status misfit = InvalidArgument("the lists that describe the columns differ in length");
  for (const size_t size : {types.size(), layouts.size(), sizes.size(), defaults.size(),
                            delimiters.size(), modes.size(), counts.size()}) {
    if (size != kinds.size()) return misfit;
  }
  for (size_t i = 0, source = 0; i < kinds.size(); ++i) {
    ColumnSpec& column = columns->emplace_back();
    for (int64_t n = 0; n < counts[i]; ++n, ++source) {
      if (source >= std::min(names.size(), positions.size())) return misfit;
      column.sources.push_back({positions[source], names[source]});
    }
    const bool pairs = kinds[i] == "key_values";
    column.kind = Named<ColumnKind>({"number", "text", "hex", "hashed", "ids", "keys"},
                                    pairs ? "ids" : kinds[i]);
    const bool stacked = layouts[i] == "stacked";
    const auto layout = Named<Layout>({"fixed", "sparse", "dense", "ragged", "ragged_pairs"},
                                      stacked ? "fixed" : layouts[i]);
    column.output = {layout, ValueTypeOf(types[i]), column.is_list() ? sizes[i] : counts[i],
                     stacked};
    column.fallback = defaults[i];
    column.num_buckets = sizes[i];
    if (!column.is_list()) continue;
    TFEXT_RETURN_IF_ERROR(CheckDelimiter(delimiters[i].substr(0, 1), pairs));
    column.keys = {KeyKindNamed(modes[i]),          sizes[i],     delimiters[i][0],
                   ByteOf(delimiters[i].substr(1)), kFingerprint, "the column's delimiter"};
    RowFormat& rows = column.rows;
    rows.syntax = pairs ? RowSyntax::kKeyValues : RowSyntax::kIds;
    rows.type = column.output.type;
    rows.delimiter = column.keys.delimiter;
    rows.delimiter_argument = column.keys.delimiter_argument;
    rows.max_id = sizes[i];
    rows.duplicates = DuplicatesNamed(modes[i]);
    rows.sorted = layout == Layout::kSparse || layout == Layout::kDense;
    rows.id_as_value = layout != Layout::kDense;
  }
  return {};
}

// An attribute that is "auto", or one of two words.
std::optional<bool> Choice(const std::string& given, const char* yes) {
  return given == "auto" ? std::nullopt : std::optional(given == yes);
}

Status DescribeTable(const Attributes& attributes, TextSettings* settings) {
  const auto text = [&](const char* name) { return attributes.Get<std::string>(name); };
  const auto options = std::make_shared<TableOptions>();
  TFEXT_RETURN_IF_ERROR(ReadColumns(attributes, &options->columns));
  options->delimiter = ByteOf(text("delimiter"));
  options->strip = Choice(text("strip"), "yes");
  options->keep_blank_rows = Choice(text("blank_rows"), "keep");
  options->header = attributes.Get<bool>("header");
  options->skip_lines = attributes.Get<int64_t>("skip_lines");
  options->quote = ByteOf(text("quote"));
  options->numbers = {ByteOf(text("decimal")), ByteOf(text("thousands")),
                      attributes.Get<std::vector<std::string>>("missing")};
  options->checks_utf8 = attributes.Get<bool>("check_utf8");
  options->hash = kFingerprint;
  settings->new_format = [options] { return NewTableFormat(*options); };
  settings->source.encoding = text("encoding");
  settings->writing.max_dense_bytes = attributes.Get<int64_t>("max_bytes");
  settings->writing.dense_remedy = R"(use layout="sparse")";
  return options->Check();
}

Status DescribeLibsvm(const Attributes& attributes, TextSettings* settings) {
  settings->new_format = [options = LibsvmOptionsOf(attributes)] {
    return NewLibsvmFormat(options);
  };
  return {};
}

template <Status (*kDescribe)(const Attributes&, TextSettings*)>
class TextDatasetKernel : public tf::data::DatasetOpKernel {
 public:
  explicit TextDatasetKernel(tf::OpKernelConstruction* context)
      : DatasetOpKernel(context), options_(context) {
    text_.writing.single = options_.single;
    OP_REQUIRES_OK(context, ToTf(kDescribe(Attributes(context), &text_)));
  }

 private:
  void MakeDataset(tf::OpKernelContext* context, tf::data::DatasetBase** dataset) override {
    auto paths = StringsOf<std::string>(context->input(0));
    if (options_.resolve) {
      OP_REQUIRES_OK(context, ToTf(ResolvePaths(TensorFlowFileSystems(), IsNamedLikeText, &paths)));
    }
    *dataset = new TextDataset(context, options_, std::move(paths), text_);
  }

  FileDatasetOptions options_;
  TextSettings text_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>TableDataset").Device(tf::DEVICE_CPU),
                        TextDatasetKernel<DescribeTable>);
REGISTER_KERNEL_BUILDER(Name("TfExt>LibsvmDataset").Device(tf::DEVICE_CPU),
                        TextDatasetKernel<DescribeLibsvm>);

}  // namespace
}  // namespace tfext
