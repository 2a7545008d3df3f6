// Lays a parsed column out as dense, padded or ragged output.

#ifndef KERNELS_CORE_RECORD_PARSE_LAYOUT_H_
#define KERNELS_CORE_RECORD_PARSE_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/record/parse/column.h"

namespace tfext::record {

class ColumnWriter {
 public:
  // `column` must outlive the writer.
  explicit ColumnWriter(Column* column);

  // Allocates the values, and then the row splits or true shapes, which it also fills. With
  // `single`, dense outputs have no batch dimension. `input_bytes` bounds their size.
  Status Allocate(bool single, size_t input_bytes, batch::BatchSink* sink);

  // Copies the values of some records. Safe to call from several threads for different records.
  void Write(size_t first_row, size_t end_row) const;

  // Follows the last Write(), which has only pointed at strings.
  void CopyStrings(const batch::BatchSink& sink) const;

  size_t bytes() const { return bytes_; }

 private:
  Status AllocateValues(const std::vector<int64_t>& shape, size_t input_bytes,
                        batch::BatchSink* sink);
  Status AllocateRagged(size_t input_bytes, batch::BatchSink* sink);
  Status AllocateDense(bool single, size_t input_bytes, batch::BatchSink* sink);
  void WriteLikePattern(size_t first_row, size_t end_row) const;
  void WritePadded(const Column::Piece& piece, size_t level, char* out) const;
  void Pad(char* out, size_t size) const;

  const Column& column_;
  char* values_ = nullptr;
  size_t bytes_ = 0;
  // Strings: `values_` points to these views, which go into the sink's tensor.
  std::vector<std::string_view> strings_;
  void* string_tensor_ = nullptr;
  // Ragged: where each record's values begin, in bytes.
  std::vector<size_t> offsets_;
  // Dense: the padded shape of a record, and strides_[i], the bytes of its dimensions from i on.
  std::vector<int64_t> padded_;
  std::vector<size_t> strides_;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_LAYOUT_H_
