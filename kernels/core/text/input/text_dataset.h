#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_DATASET_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_DATASET_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/engine/dataset.h"
#include "kernels/core/io/paths.h"
#include "kernels/core/text/input/side_files.h"
#include "kernels/core/text/input/text_source.h"

namespace tfext::text {

// The base of the datasets whose rows are lines of text.
class TextDataset : public engine::Dataset {
 public:
  using Dataset::Dataset;

  std::vector<batch::OutputSpec> Outputs(bool) const override { return NewFormat()->outputs(); }

  Status Resolve(const io::FileSystem& files, Reporter* reporter,
                 std::vector<std::string>* names) override {
    TFEXT_RETURN_IF_ERROR(io::ResolvePaths(files, IsNamedLikeText, names));
    LeaveOutSideFiles(names, reporter);
    return {};
  }

  std::unique_ptr<engine::Source> NewSource(const engine::SourceContext& context) const override {
    return std::make_unique<TextSource>(context, source_options_, NewFormat());
  }

 protected:
  virtual std::unique_ptr<TextFormat> NewFormat() const = 0;

  // A position counts decoded bytes.
  std::string OrderDescription() const override { return source_options_.encoding; }

  TextSourceOptions source_options_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_DATASET_H_
