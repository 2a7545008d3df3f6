// Text files in blocks: byte ranges of a plain file, and all of one that is compressed or decoded.

#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_BLOCKS_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_BLOCKS_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "kernels/core/text/input/parsed_blocks.h"
#include "kernels/core/text/input/text_source.h"

namespace tfext::text {

// For a format whose parser does not give the key columns.
class RowKeys {
 public:
  virtual ~RowKeys() = default;

  // Adds them to a block that was parsed from `count` rows. If files are read whole, `first` is
  // how many rows of the file precede those.
  virtual void Add(int64_t file, int64_t first, size_t count, Block* block) const = 0;
  // Is told how many rows a file had that was read whole.
  virtual Status CheckCount(int64_t file, int64_t rows) const = 0;
};

struct TextBlockOptions {
  engine::BlockOptions order;
  KeyColumns keys;
  std::shared_ptr<const RowKeys> row_keys;
  // For files whose rows cannot be found or understood without all before them.
  bool reads_whole_files = false;
};

using NewTextFormat = std::function<std::unique_ptr<TextFormat>()>;

// The options must outlive the format.
std::unique_ptr<BlockFormat> NewTextBlocks(const engine::SourceContext& context,
                                           const TextSourceOptions& text,
                                           const TextBlockOptions& blocks,
                                           NewTextFormat new_format);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_BLOCKS_H_
