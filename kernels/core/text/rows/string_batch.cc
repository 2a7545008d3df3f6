#include "kernels/core/text/rows/string_batch.h"

#include <algorithm>

namespace tfext::text {
namespace {

// Enough work, at about 1 ns a byte, to be worth waking a thread for.
constexpr size_t kBlockBytes = size_t{48} << 10U;
// What an empty row costs, in bytes of text.
constexpr size_t kRowOverhead = 16;
constexpr size_t kPrefetchBytes = 1024;

Status ParseLines(const std::string_view* rows, size_t first, size_t count, LineParser* parser,
                  Block* block) {
  for (size_t row = first, end = row + count; row < end; ++row) {
    // Each string is an allocation of its own, so the processor cannot foresee the next.
    for (size_t at = 0; row + 1 < end && at < std::min(rows[row + 1].size(), kPrefetchBytes);
         at += 64) {
      __builtin_prefetch(&rows[row + 1][at]);
    }
    const Status status = parser->Parse(rows[row], block->columns.data());
    if (!status.ok()) return status.Within("row ", row, ", ");
  }
  return {};
}

// On failure, reports the first bad row whatever the number of threads.
Status ParseSegments(const std::vector<std::string_view>& rows, size_t columns,
                     const ParseBlock& parse, const Workers& workers,
                     std::vector<Segment>* segments) {
  segments->clear();
  std::vector<size_t> first_rows;
  size_t bytes = kBlockBytes;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (bytes >= kBlockBytes) {
      first_rows.push_back(row);
      segments->emplace_back();
      bytes = 0;
    }
    ++segments->back().rows;
    bytes += rows[row].size() + kRowOverhead;
  }
  std::vector<Status> results(segments->size());
  ParallelFor(workers, segments->size(), [&](size_t i) {
    results[i] = WithoutThrowing([&] {
      const std::shared_ptr<Block> block = NewBlock(columns);
      (*segments)[i].block = block;
      return parse(first_rows[i], (*segments)[i].rows, block.get());
    });
  });
  for (const Status& result : results) TFEXT_RETURN_IF_ERROR(result);
  return {};
}

}  // namespace

Status ParseStrings(const std::vector<std::string_view>& rows, const NewLineParser& new_parser,
                    const std::vector<batch::OutputSpec>& outputs, const WriteOptions& options,
                    const Workers& workers, batch::BatchSink* sink) {
  const auto parse = [&](size_t first, size_t count, Block* block) {
    return ParseLines(rows.data(), first, count, new_parser().get(), block);
  };
  return ParseStringsInBlocks(rows, parse, outputs, options, workers, sink);
}

Status ParseStringsInBlocks(const std::vector<std::string_view>& rows, const ParseBlock& parse,
                            const std::vector<batch::OutputSpec>& outputs,
                            const WriteOptions& options, const Workers& workers,
                            batch::BatchSink* sink) {
  std::vector<Segment> segments;
  TFEXT_RETURN_IF_ERROR(ParseSegments(rows, outputs.size(), parse, workers, &segments));
  return WriteBatch(segments, outputs, options, workers, sink);
}

}  // namespace tfext::text
