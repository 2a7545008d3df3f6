#include "kernels/core/text/rows/gather.h"

#include <cstring>

namespace tfext::text {
namespace {

// The rows are far apart in memory, so all are asked for before the first is copied.
void GatherFixed(const std::vector<BlockRow>& rows, size_t index, size_t bytes, Column* out) {
  constexpr size_t kLine = 64;
  constexpr size_t kMostFetched = 4 * kLine;
  if (bytes == 0) return;
  const auto start = [&](const BlockRow& row) {
    return row.block->columns[index].values.data() + row.row * bytes;
  };
  for (const BlockRow& row : rows) {
    const char* const from = start(row);
    for (size_t at = 0; at < std::min(bytes, kMostFetched); at += kLine) {
      __builtin_prefetch(from + at);
    }
    __builtin_prefetch(from + bytes - 1);
  }
  char* to = out->values.Extend(rows.size() * bytes);
  const auto copy = [&](size_t size) __attribute__((always_inline)) {
    for (const BlockRow& row : rows)
      to = static_cast<char*>(std::memcpy(to, start(row), size)) + size;
  };
  // A constant size needs no call.
  if (bytes == sizeof(int32_t)) return copy(sizeof(int32_t));
  return bytes == sizeof(int64_t) ? copy(sizeof(int64_t)) : copy(bytes);
}

// A row has `splits` stretches of values, each value of `size` bytes.
void GatherVarying(const std::vector<BlockRow>& rows, size_t index, size_t splits, size_t size,
                   Column* out) {
  for (const BlockRow& row : rows) {
    __builtin_prefetch(row.block->columns[index].splits.data() + row.row * splits);
  }
  for (const BlockRow& row : rows) {
    const Column& column = row.block->columns[index];
    const int64_t* const from = column.splits.data() + row.row * splits;
    const size_t count = from[splits] - from[0];
    const int64_t shift = out->splits[out->splits.size() - 1] - from[0];
    out->values.Append(column.values.data() + from[0] * size, count * size);
    if (column.ids.size() > 0) out->ids.Append(column.ids.data() + from[0], count);
    for (size_t i = 1; i <= splits; ++i) out->splits.Append(from[i] + shift);
  }
}

}  // namespace

std::shared_ptr<Block> GatherRows(const std::vector<BlockRow>& rows,
                                  const std::vector<batch::OutputSpec>& outputs) {
  std::shared_ptr<Block> block = NewBlock(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const batch::OutputSpec& output = outputs[i];
    Column* const column = &block->columns[i];
    const size_t size = batch::SizeOf(output.type);
    if (output.layout != batch::Layout::kDense) {
      GatherVarying(rows, i, 1, size, column);
    } else if (output.type == batch::Type::kString) {
      GatherVarying(rows, i, batch::CountElements(output.shape), 1, column);
    } else {
      GatherFixed(rows, i, batch::CountElements(output.shape) * size, column);
    }
  }
  return block;
}

}  // namespace tfext::text
