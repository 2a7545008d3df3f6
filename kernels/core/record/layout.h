// Lays a parsed column out as dense, padded or ragged output.

#ifndef KERNELS_CORE_RECORD_LAYOUT_H_
#define KERNELS_CORE_RECORD_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/record/column.h"

namespace tfext {

// Supplies output buffers, in the order they are asked for. They must stay where they are.
class Outputs {
 public:
  virtual ~Outputs() = default;
  virtual Status Allocate(const DType& dtype, const std::vector<int64_t>& shape, char** data) = 0;
  // Makes the front of a reservation the next output.
  virtual Status Adopt(const Reservation& reservation, const std::vector<int64_t>& shape) = 0;
};

class ColumnWriter {
 public:
  // `column` must outlive the writer.
  explicit ColumnWriter(const Column* column) : column_(*column) {}

  // Allocates the values, and then the row splits or true shapes, which it also fills. With
  // `single`, dense outputs have no batch dimension. `input_bytes` bounds their size.
  Status Allocate(bool single, size_t input_bytes, Outputs* outputs);

  // Copies the values of some records. Safe to call from several threads for different records.
  void Write(size_t first_row, size_t end_row) const;

  size_t bytes() const { return bytes_; }

 private:
  Status AllocateValues(const std::vector<int64_t>& shape, size_t input_bytes, Outputs* outputs);
  Status AllocateRagged(size_t input_bytes, Outputs* outputs);
  Status AllocateDense(bool single, size_t input_bytes, Outputs* outputs);
  void WritePadded(const Column::Piece& piece, size_t level, char* out) const;

  const Column& column_;
  char* values_ = nullptr;
  size_t bytes_ = 0;
  // Ragged: where each record's values begin, in bytes.
  std::vector<size_t> offsets_;
  // Dense: the padded shape of a record, and strides_[i], the bytes of its dimensions from i on.
  std::vector<int64_t> padded_;
  std::vector<size_t> strides_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_LAYOUT_H_
