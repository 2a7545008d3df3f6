// Parquet files, Arrow files and Python's tables in blocks: row groups, record batches, or all of a
// table that can only be read from its start.

#ifndef KERNELS_CORE_ARROW_ARROW_BLOCKS_H_
#define KERNELS_CORE_ARROW_ARROW_BLOCKS_H_

#include <memory>
#include <string>
#include <string_view>

#include "kernels/core/arrow/decoder.h"
#include "kernels/core/arrow/specs.h"
#include "kernels/core/text/input/text_blocks.h"

namespace tfext::arrow {

// Whether a file starts as Parquet and Arrow files do. False if it cannot be read.
bool IsArrowFile(const io::FileSystem& files, const std::string& path);

// Reads `in_memory` in place of the dataset's one file, unless that is null. Files that are neither
// Parquet nor Arrow are left to `others`, and without that are faults. `specs` and `options` must
// outlive the format.
std::unique_ptr<text::BlockFormat> NewArrowBlocks(const engine::SourceContext& context,
                                                  const Specs& specs,
                                                  const text::TextBlockOptions& options,
                                                  std::shared_ptr<Table> in_memory,
                                                  std::unique_ptr<text::BlockFormat> others);

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_ARROW_BLOCKS_H_
