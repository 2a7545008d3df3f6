#include "kernels/core/text/table/table_dataset.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "kernels/core/arrow/arrow_blocks.h"
#include "kernels/core/text/input/text_dataset.h"
#include "kernels/core/text/table/key_column.h"
#include "kernels/core/text/table/table.h"
#include "kernels/core/text/table/table_strings.h"

namespace tfext::text {
namespace {

class TableDataset final : public TextDataset {
 public:
  explicit TableDataset(Options& options)
      : TextDataset("TableDataset", options), table_(options), strings_(options, table_) {
    source_options_.encoding = options.Text("encoding");
    source_options_.writing.max_dense_bytes = options.Integer("max_bytes", {0}, INT64_MAX);
    source_options_.writing.dense_remedy = R"(use layout="sparse")";
    outputs_ = NewTableFormat(table_)->outputs();
    ReadArrowOptions(options);
    const std::optional<size_t> subset = AddKeyColumn(options, "subset_by", &table_);
    UseKeys(options, {subset, AddKeyColumn(options, "group_by", &table_)});
    for (const batch::OutputSpec& output : outputs_) {
      if (blocks_.order.grouped && output.name == engine::GroupSplitsOutput().name) {
        options.Fail("group_by adds the output ", Quoted(output.name),
                     ", so no column can have that name");
      }
    }
    // Any line end may be an escaped one, and any quote may stand in a comment.
    blocks_.reads_whole_files = table_.escape || !table_.comment.empty();
  }

  Status Parse(const std::vector<std::string_view>& rows, bool single, const Workers& workers,
               batch::BatchSink* sink) const override {
    WriteOptions writing = source_options_.writing;
    writing.single = single;
    return strings_.Parse(rows, writing, workers, sink);
  }

 private:
  Status Opened() override {
    table_.reporter = reporter();
    if (token_.empty() && !has_vectors_ && !HasArrowFiles()) return {};
    arrow_specs_ = std::make_unique<arrow::Specs>(table_.columns, column_options_, vector_lengths_,
                                                  table_.cell_style(), table_.checks_utf8);
    if (token_.empty()) return {};
    // This keeps the table alive for as long as the dataset is.
    return arrow::OpenWithDecoder({"", nullptr, token_, arrow_specs_->sources(), {}}, &in_memory_);
  }

  void ReadArrowOptions(Options& options) {
    token_ = options.Text("stream");
    vector_lengths_ = options.Get("vector_lengths");
    if (!options.ok()) return;
    column_options_ = *options.Get("columns").As<Value::List>();
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const std::vector<int64_t> lengths =
          arrow::VectorLengths(vector_lengths_, i, table_.columns[i].sources.size());
      if (std::all_of(lengths.begin(), lengths.end(), std::logical_not())) continue;
      if (Options(column_options_[i]).Text("kind") != "number") {
        options.Fail("only a Number can be a vector");
      }
      outputs_[i].shape = {arrow::WidthOf(lengths)};
      has_vectors_ = true;
    }
  }

  // Looking into each of many text files would delay the first batch.
  bool HasArrowFiles() const {
    return std::any_of(paths().begin(), paths().end(), [this](const std::string& path) {
      const bool is_likely = &path == paths().data() || EndsWith(path, ".parquet") ||
                             EndsWith(path, ".arrow") || EndsWith(path, ".feather");
      return is_likely && arrow::IsArrowFile(files(), path);
    });
  }

  bool ReadsBlocks() const override {
    return arrow_specs_ != nullptr || TextDataset::ReadsBlocks();
  }

  std::unique_ptr<BlockFormat> NewBlockFormat(const engine::SourceContext& context) const override {
    std::unique_ptr<BlockFormat> text =
        has_vectors_ ? nullptr : TextDataset::NewBlockFormat(context);
    if (arrow_specs_ == nullptr) return text;
    return arrow::NewArrowBlocks(context, *arrow_specs_, blocks_, in_memory_, std::move(text));
  }

  std::unique_ptr<TextFormat> NewFormat() const override { return NewTableFormat(table_); }
  std::vector<batch::OutputSpec> RowOutputs() const override { return outputs_; }

  // Its last columns may be keys, which are no outputs.
  TableOptions table_;
  TableStrings strings_;
  std::vector<batch::OutputSpec> outputs_;

  // The rest is for Parquet and Arrow.
  std::string token_;
  Value::List column_options_;
  Value vector_lengths_;
  bool has_vectors_ = false;
  std::unique_ptr<arrow::Specs> arrow_specs_;
  std::shared_ptr<arrow::Table> in_memory_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewTableDataset(Options& options) {
  return std::make_unique<TableDataset>(options);
}

}  // namespace tfext::text
