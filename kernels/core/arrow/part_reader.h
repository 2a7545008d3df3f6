#ifndef KERNELS_CORE_ARROW_PART_READER_H_
#define KERNELS_CORE_ARROW_PART_READER_H_

#include <functional>
#include <memory>

#include "kernels/core/arrow/decoder.h"
#include "kernels/core/arrow/specs.h"
#include "kernels/core/text/input/text_blocks.h"

namespace tfext::arrow {

using FindTable = std::function<Status(std::shared_ptr<Table>*)>;

// Reads the part `block.begin` of a table. The first three must outlive the reader.
std::unique_ptr<engine::BlockReader> NewPartReader(const engine::SourceContext& context,
                                                   const Specs& specs,
                                                   const text::TextBlockOptions& options,
                                                   const engine::FileBlock& block,
                                                   FindTable find_table);

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_PART_READER_H_
