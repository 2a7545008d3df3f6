// The engine's block source for formats whose rows are parsed into a Block: text and Arrow.

#ifndef KERNELS_CORE_TEXT_INPUT_PARSED_BLOCKS_H_
#define KERNELS_CORE_TEXT_INPUT_PARSED_BLOCKS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/engine/block_source.h"
#include "kernels/core/text/rows/batch_writer.h"

namespace tfext::text {

// Which columns of a block, behind those of the outputs, hold KeyOf() each row's key.
struct KeyColumns {
  std::optional<size_t> subset;
  std::optional<size_t> group;
};

// The same for the same key in every format: spaces around it and the ".0" that pandas gives an
// integer in a column with gaps do not count.
uint64_t KeyOf(std::string_view cell);

// What a file counts as when its rows are drawn one by one: its name and its partition folders.
uint64_t FileKeyOf(const std::string& path);

struct ParsedChunk final : engine::RowChunk {
  // No rows, and a fault of the whole file or block.
  static std::shared_ptr<ParsedChunk> OfFault(Status status, const std::string& path);

  // Fills in all else from `block`, which was parsed from `count` rows, bad ones too. `origin` has
  // Place(i), the number by which the `i`th is drawn, and Name(i), which starts its message.
  template <typename Origin>
  void Complete(size_t count, const std::string& path, const KeyColumns& keys,
                const engine::Subset& subset, const Origin& origin) {
    const bool draws_places = !subset.is_whole() && !keys.subset;
    const uint64_t file = draws_places ? FileKeyOf(path) : 0;
    size_t next = 0;
    const auto add_until = [&](size_t end) {
      rows += end - next;
      for (; draws_places && next < end; ++next) {
        draws.push_back(engine::Subset::DrawOfRow(file, origin.Place(next)));
      }
      next = end;
    };
    for (const Block::BadRow& bad : block->bad_rows) {
      add_until(bad.row);
      bad_places.push_back(
          {rows, bad.has_slot, true, {bad.status.Within(path, origin.Name(bad.row)), path, true}});
      if (!bad.has_slot) ++next;
    }
    add_until(count);
    ReadKeys(keys, subset);
  }

  std::shared_ptr<Block> block;

 private:
  void ReadKeys(const KeyColumns& keys, const engine::Subset& subset);
};

// How one kind of file is read in blocks, for one pass.
class BlockFormat {
 public:
  virtual ~BlockFormat() = default;

  // As BlockSource's, for these of the dataset's files.
  virtual std::vector<engine::FileBlock> ListBlocks(const std::vector<int64_t>& files) = 0;
  // Its chunks are ParsedChunks.
  virtual std::unique_ptr<engine::BlockReader> NewReader(const engine::FileBlock& block) = 0;
  // How many readers may be open at once.
  virtual size_t lanes() const = 0;
};

// `outputs` are the first columns of the format's blocks.
std::unique_ptr<engine::Source> NewParsedBlockSource(const engine::SourceContext& context,
                                                     const engine::BlockOptions& options,
                                                     std::unique_ptr<BlockFormat> format,
                                                     std::vector<batch::OutputSpec> outputs,
                                                     const WriteOptions& writing);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_PARSED_BLOCKS_H_
