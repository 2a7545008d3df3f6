#include "kernels/core/text/input/text_dataset.h"

namespace tfext::text {

std::vector<batch::OutputSpec> TextDataset::Outputs(bool) const {
  std::vector<batch::OutputSpec> outputs = RowOutputs();
  if (blocks_.order.grouped) outputs.push_back(engine::GroupSplitsOutput());
  return outputs;
}

std::unique_ptr<engine::Source> TextDataset::NewSource(const engine::SourceContext& context) const {
  if (!ReadsBlocks()) return std::make_unique<TextSource>(context, source_options_, NewFormat());
  return NewParsedBlockSource(context, blocks_.order, NewBlockFormat(context), RowOutputs(),
                              source_options_.writing);
}

bool TextDataset::ReadsBlocks() const {
  return blocks_.order.deals_blocks || blocks_.keys.subset || !settings().subset.is_whole();
}

std::unique_ptr<BlockFormat> TextDataset::NewBlockFormat(
    const engine::SourceContext& context) const {
  return NewTextBlocks(context, source_options_, blocks_, [this] { return NewFormat(); });
}

void TextDataset::UseKeys(Options& options, KeyColumns keys) {
  if (keys.group && settings().single) {
    options.Fail("groups need a batch_size, which counts them; 1 gives each group by itself");
  }
  // A subset must not tear groups apart.
  if (!keys.subset) keys.subset = keys.group;
  blocks_.keys = keys;
  blocks_.order.grouped = keys.group.has_value();
  if (!keys.subset) return;
  keys_description_ = Cat(" by ", options.Get("subset_by").Repr(), options.Get("group_by").Repr());
}

std::string TextDataset::OrderDescription() const {
  // A position counts decoded bytes.
  return source_options_.encoding + blocks_.order.Description() + keys_description_;
}

}  // namespace tfext::text
