#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_BLOCK_READER_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_BLOCK_READER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/io/file_fronts.h"
#include "kernels/core/text/input/text_blocks.h"
#include "kernels/core/text/input/text_range.h"

namespace tfext::text {

// The `end` of a block that is a whole file, to be read from its start.
constexpr uint64_t kWholeFile = UINT64_MAX;

// A file whose head has been read. One reader uses it at a time.
struct TextHead {
  // What one thread works with.
  struct Lane {
    RawRows raw;
    std::unique_ptr<RowsParser> parser;
  };

  int64_t index = 0;
  std::unique_ptr<TextFormat> format;
  std::vector<Lane> lanes;
  // The rest is for byte ranges.
  std::unique_ptr<io::File> file;
  Dialect dialect;
  uint64_t mark_size = 0;
  uint64_t first_row = 0;
  uint64_t reach = TextRange::kShortReach;
};

// What the readers of one pass share.
struct TextReaders {
  engine::SourceContext context;
  const TextSourceOptions& text;
  const TextBlockOptions& blocks;
  NewTextFormat new_format;
  size_t columns;
  io::FileFronts remote_fronts = {};

  // Guards the rest.
  std::mutex mutex = {};
  // Reading a head costs as much as a small block, so the latest are kept.
  std::deque<std::unique_ptr<TextHead>> idle_heads = {};
  std::map<int64_t, LineNumbers> line_numbers = {};
  std::set<std::pair<int64_t, std::string>> notices = {};
};

// `shared` must outlive the reader.
std::unique_ptr<engine::BlockReader> NewTextBlockReader(TextReaders* shared,
                                                        const engine::FileBlock& block);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_BLOCK_READER_H_
