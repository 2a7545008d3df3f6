#include "kernels/core/text/input/parsed_blocks.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/core/base/fingerprint.h"
#include "kernels/core/io/subfolders.h"
#include "kernels/core/text/rows/gather.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

const std::shared_ptr<Block>& BlockOf(const engine::RowRef& row) {
  return static_cast<const ParsedChunk*>(row.chunk)->block;
}

class ParsedBlockSource final : public engine::BlockSource {
 public:
  ParsedBlockSource(const engine::SourceContext& context, const engine::BlockOptions& options,
                    std::unique_ptr<BlockFormat> format, std::vector<batch::OutputSpec> outputs,
                    const WriteOptions& writing)
      : BlockSource(context, options, format->lanes()),
        format_(std::move(format)),
        outputs_(std::move(outputs)),
        writing_(writing) {
    writing_.single = context.single;
  }
  ~ParsedBlockSource() override { CloseReaders(); }

 private:
  std::vector<engine::FileBlock> ListBlocks() override {
    std::vector<int64_t> files(context().paths->size());
    std::iota(files.begin(), files.end(), 0);
    return format_->ListBlocks(files);
  }

  std::unique_ptr<engine::BlockReader> NewReader(const engine::FileBlock& block) override {
    return format_->NewReader(block);
  }

  void Collect(const engine::RowRef* rows, size_t count) override {
    // Shorter runs of neighbours are quicker to copy than to write one by one.
    constexpr size_t kLongRun = 32;
    const auto follows = [rows](size_t i) {
      return i > 0 && rows[i].chunk == rows[i - 1].chunk && rows[i].row == rows[i - 1].row + 1;
    };
    size_t runs = 0;
    for (size_t i = 0; i < count; ++i) runs += follows(i) ? 0 : 1;
    // A shuffled batch must not keep the blocks of its window alive.
    if (options().shuffle || runs > 1 + count / kLongRun) return Copy(rows, count);
    for (size_t i = 0; i < count; ++i) {
      if (!follows(i)) segments_.push_back({BlockOf(rows[i]), rows[i].row, 0});
      ++segments_.back().rows;
    }
  }

  void Copy(const engine::RowRef* rows, size_t count) {
    constexpr size_t kRowsInTask = 256;
    const size_t first = segments_.size();
    segments_.resize(first + (count + kRowsInTask - 1) / kRowsInTask);
    ParallelFor(context().workers, segments_.size() - first, [&](size_t task) {
      const engine::RowRef* const part = rows + task * kRowsInTask;
      std::vector<BlockRow> wanted(std::min(kRowsInTask, count - task * kRowsInTask));
      for (size_t i = 0; i < wanted.size(); ++i) wanted[i] = {BlockOf(part[i]).get(), part[i].row};
      segments_[first + task] = {GatherRows(wanted, outputs_), 0, wanted.size()};
    });
  }

  Status EmitCollected(batch::BatchSink* sink) override {
    return WriteBatch(segments_, outputs_, writing_, context().workers, sink);
  }

  void ClearCollected() override { segments_.clear(); }

  const std::unique_ptr<BlockFormat> format_;
  const std::vector<batch::OutputSpec> outputs_;
  WriteOptions writing_;
  std::vector<Segment> segments_;
};

}  // namespace

uint64_t KeyOf(std::string_view cell) {
  cell = Unpadded(cell);
  if (EndsWith(cell, ".0") && cell.find_first_not_of("-0123456789") == cell.size() - 2) {
    cell.remove_suffix(2);
  }
  return Fingerprint(cell);
}

uint64_t FileKeyOf(const std::string& path) {
  // Partitions often hold files of the same name.
  std::string name;
  for (const auto& [column, value] : io::PartitionsOf(path)) name += Cat(column, "=", value, "/");
  return Fingerprint(name + io::BaseName(path));
}

std::shared_ptr<ParsedChunk> ParsedChunk::OfFault(Status status, const std::string& path) {
  auto chunk = std::make_shared<ParsedChunk>();
  chunk->bad_places.push_back({0, false, false, engine::Fault::OfReading(std::move(status), path)});
  return chunk;
}

void ParsedChunk::ReadKeys(const KeyColumns& keys, const engine::Subset& subset) {
  const auto keys_in = [this](size_t column) {
    return reinterpret_cast<const uint64_t*>(block->columns[column].values.data());
  };
  if (keys.subset && !subset.is_whole()) {
    const uint64_t* const key = keys_in(*keys.subset);
    // This is Subset::DrawOfKey(), of a key that is hashed already.
    for (size_t i = 0; i < rows; ++i)
      draws.push_back(engine::Subset::DrawOfRow(key[i], UINT64_MAX));
  }
  if (keys.group) groups.assign(keys_in(*keys.group), keys_in(*keys.group) + rows);
  constexpr size_t kColumnOverhead = 128;
  bytes = (draws.size() + groups.size()) * sizeof(uint64_t);
  for (const Column& column : block->columns) {
    bytes += kColumnOverhead + column.values.size() +
             (column.ids.size() + column.splits.size()) * sizeof(int64_t);
  }
}

std::unique_ptr<engine::Source> NewParsedBlockSource(const engine::SourceContext& context,
                                                     const engine::BlockOptions& options,
                                                     std::unique_ptr<BlockFormat> format,
                                                     std::vector<batch::OutputSpec> outputs,
                                                     const WriteOptions& writing) {
  return std::make_unique<ParsedBlockSource>(context, options, std::move(format),
                                             std::move(outputs), writing);
}

}  // namespace tfext::text
