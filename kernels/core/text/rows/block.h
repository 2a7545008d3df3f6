// Parsed rows, between the parsers and the output tensors.

#ifndef KERNELS_CORE_TEXT_ROWS_BLOCK_H_
#define KERNELS_CORE_TEXT_ROWS_BLOCK_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/batch/output_spec.h"
#include "kernels/core/text/scan/buffer.h"

namespace tfext::text {

// Calls `visit` with a zero of the type, which is one that a sparse matrix can have.
template <typename Visit>
auto WithValueType(batch::Type type, const Visit& visit) {
  if (type == batch::Type::kInt32) return visit(int32_t{});
  if (type == batch::Type::kFloat32) return visit(float{});
  return type == batch::Type::kFloat64 ? visit(double{}) : visit(int64_t{});
}

// For the width of a matrix.
constexpr int64_t kWidestInBatch = batch::kAnySize;

// One output of consecutive rows.
struct Column {
  template <typename T>
  T* ExtendValues(size_t count) {
    return reinterpret_cast<T*>(values.Extend(count * sizeof(T)));
  }

  Buffer<char> values;
  // For a sparse or dense layout, they ascend within a row.
  Buffer<int64_t> ids;
  // A zero, and then where each row's entries end, or each string's bytes.
  Buffer<int64_t> splits;
};

// Consecutive rows that one thread has parsed.
struct Block {
  struct BadRow {
    size_t row;
    Status status;
    // Whether the columns hold a filler for it.
    bool has_slot;
  };

  std::vector<Column> columns;
  // In the order of rows.
  std::vector<BadRow> bad_rows;
};

// An empty block. Its memory is used again once it is released, which saves page faults.
std::shared_ptr<Block> NewBlock(size_t columns);

// Some consecutive rows of a block's columns.
struct Segment {
  std::shared_ptr<const Block> block;
  size_t first = 0;
  size_t rows = 0;
};

// Parses rows that need no splitting into cells. Used by one thread at a time.
class LineParser {
 public:
  virtual ~LineParser() = default;

  // Appends one row to each column, or on failure to none.
  virtual Status Parse(std::string_view line, Column* columns) = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_ROWS_BLOCK_H_
