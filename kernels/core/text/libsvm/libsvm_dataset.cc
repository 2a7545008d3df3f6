#include "kernels/core/text/libsvm/libsvm_dataset.h"

#include "kernels/core/text/input/text_dataset.h"
#include "kernels/core/text/libsvm/libsvm.h"
#include "kernels/core/text/libsvm/queries.h"
#include "kernels/core/text/rows/string_batch.h"

namespace tfext::text {
namespace {

class LibsvmDataset final : public TextDataset {
 public:
  explicit LibsvmDataset(Options& options) : TextDataset("LibsvmDataset", options) {
    lines_.max_id = ReadMaxId(options);
    lines_.index_base = options.Integer("index_base", {0, 1});
    lines_.multilabel = options.Flag("multilabel");
    lines_.ffm = options.Flag("ffm");
    lines_.duplicates = ReadDuplicates(options);
    lines_.type = batch::ReadType(options, "dtype", {batch::Type::kFloat32, batch::Type::kFloat64});
    query_files_ = options.Texts("query_files");
    const size_t key = LibsvmOutputs(lines_).size();
    KeyColumns keys;
    if (options.OptionalChoice("subset_by", {"qid"})) keys.subset = key;
    if (options.OptionalChoice("group_by", {"qid"})) keys.group = key;
    UseKeys(options, keys);
    blocks_.reads_whole_files = !query_files_.empty();
  }

  Status Parse(const std::vector<std::string_view>& rows, bool single, const Workers& workers,
               batch::BatchSink* sink) const override {
    const auto new_parser = [this] { return NewLibsvmParser(lines_); };
    return ParseStrings(rows, new_parser, LibsvmOutputs(lines_), {single}, workers, sink);
  }

 private:
  Status Opened() override {
    if (!blocks_.keys.subset) return {};
    if (!query_files_.empty() && query_files_.size() != paths().size()) {
      return InvalidArgument("query_file must name one file for each of the ", paths().size(),
                             " data files, in their order; it names ", query_files_.size());
    }
    // The qid comes before the weight, which is last.
    auto queries = std::make_shared<Queries>(LibsvmOutputs(lines_).size() - 2);
    for (const std::string& path : query_files_) {
      TFEXT_RETURN_IF_ERROR(queries->ReadSizes(files(), path));
    }
    blocks_.row_keys = std::move(queries);
    return {};
  }

  std::unique_ptr<TextFormat> NewFormat() const override { return NewLibsvmFormat(lines_); }

  LibsvmOptions lines_;
  std::vector<std::string> query_files_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewLibsvmDataset(Options& options) {
  return std::make_unique<LibsvmDataset>(options);
}

}  // namespace tfext::text
