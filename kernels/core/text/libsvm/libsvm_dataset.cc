#include "kernels/core/text/libsvm/libsvm_dataset.h"

#include "kernels/core/text/input/text_dataset.h"
#include "kernels/core/text/libsvm/libsvm.h"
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
  }

  Status Parse(const std::vector<std::string_view>& rows, bool single, const Workers& workers,
               batch::BatchSink* sink) const override {
    const auto new_parser = [this] { return NewLibsvmParser(lines_); };
    return ParseStrings(rows, new_parser, LibsvmOutputs(lines_), {single}, workers, sink);
  }

 private:
  std::unique_ptr<TextFormat> NewFormat() const override { return NewLibsvmFormat(lines_); }

  LibsvmOptions lines_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewLibsvmDataset(Options& options) {
  return std::make_unique<LibsvmDataset>(options);
}

}  // namespace tfext::text
