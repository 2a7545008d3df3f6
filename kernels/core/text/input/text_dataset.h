#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_DATASET_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_DATASET_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/engine/dataset.h"
#include "kernels/core/io/paths.h"
#include "kernels/core/text/input/side_files.h"
#include "kernels/core/text/input/text_blocks.h"

namespace tfext::text {

// The base of the datasets whose rows are lines of text.
class TextDataset : public engine::Dataset {
 public:
  TextDataset(std::string_view name, Options& options) : Dataset(name, options) {
    blocks_.order = engine::BlockOptions(options, settings());
  }

  std::vector<batch::OutputSpec> Outputs(bool) const override;

  Status Resolve(const io::FileSystem& files, Reporter* reporter,
                 std::vector<std::string>* names) override {
    TFEXT_RETURN_IF_ERROR(io::ResolvePaths(files, IsNamedLikeText, names));
    LeaveOutSideFiles(names, reporter);
    return {};
  }

  std::unique_ptr<engine::Source> NewSource(const engine::SourceContext& context) const override;

 protected:
  virtual std::unique_ptr<TextFormat> NewFormat() const = 0;

  // The outputs that have a value for each row.
  virtual std::vector<batch::OutputSpec> RowOutputs() const { return NewFormat()->outputs(); }

  // Whether a pass needs more than TextSource does, which is the quickest way through whole files.
  virtual bool ReadsBlocks() const;
  virtual std::unique_ptr<BlockFormat> NewBlockFormat(const engine::SourceContext& context) const;

  // Says which columns the options `subset_by` and `group_by` have become.
  void UseKeys(Options& options, KeyColumns keys);

  std::string OrderDescription() const override;

  TextSourceOptions source_options_;
  TextBlockOptions blocks_;

 private:
  std::string keys_description_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_DATASET_H_
