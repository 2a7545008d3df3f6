#ifndef KERNELS_CORE_TEXT_SPARSE_ROWS_H_
#define KERNELS_CORE_TEXT_SPARSE_ROWS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"

namespace tfext {

// "2,10", "2:0.5,10:1" or "0.5,1", in which a value's position is its id.
enum class RowSyntax { kIds, kKeyValues, kValues };

// What becomes of an id that a row repeats.
enum class Duplicates { kKeep, kLast, kSum, kError };

constexpr int64_t kWidestInBatch = -1;

template <typename T>
struct RowFormat {
  RowSyntax syntax = RowSyntax::kKeyValues;
  char delimiter = ',';
  int64_t max_id = kWidestInBatch;
  Duplicates duplicates = Duplicates::kKeep;
  // For kIds: the value at an id is the id itself, or else `present_value`.
  bool id_as_value = false;
  T present_value = 1;
};

// A batch of parsed rows, sorted by id, and the ways to lay it out. Parsing comes first because
// the size of either output can depend on every row. T is int32_t, int64_t, float or double.
template <typename T>
class SparseRows {
 public:
  // On failure, reports the first bad row whatever the number of threads.
  Status Parse(const std::vector<std::string_view>& rows, const RowFormat<T>& format,
               const Workers& workers);

  int64_t entries() const { return entries_; }
  int64_t width() const { return width_; }

  // Fills indices[entries()][2] and values[entries()].
  void WriteSparse(int64_t* indices, T* values, const Workers& workers) const;
  // Fills matrix[rows][width()]. Of a kept repeat, the largest value shows.
  void WriteDense(T* matrix, const Workers& workers) const;

  struct Entry {
    int64_t id;
    T value;
  };

 private:
  // Consecutive rows that one thread parses.
  struct Block {
    size_t first_row = 0;
    int64_t first_entry = 0;
    int64_t width = 0;
    std::vector<Entry> entries;
    std::vector<size_t> row_ends;
    Status status;
  };

  std::vector<Block> blocks_;
  int64_t entries_ = 0;
  int64_t width_ = 0;
};

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_SPARSE_ROWS_H_
