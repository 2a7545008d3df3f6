#ifndef KERNELS_CORE_BATCH_ROW_WRITER_H_
#define KERNELS_CORE_BATCH_ROW_WRITER_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/batch/batch_sink.h"

namespace tfext::batch {

// Adds outputs to a sink for a source that holds whole rows. The callbacks take a row's number.
class RowWriter {
 public:
  // `batch_shape` leads every output's shape. It is empty for a single row.
  RowWriter(Shape batch_shape, BatchSink* sink)
      : batch_shape_(std::move(batch_shape)), rows_(CountElements(batch_shape_)), sink_(sink) {}

  size_t rows() const { return rows_; }
  const Shape& batch_shape() const { return batch_shape_; }
  BatchSink* sink() const { return sink_; }

  template <typename T, typename Get>
  Status AddNumbers(const Get& get) {
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add(batch_shape_, &cells));
    for (size_t row = 0, rows = rows_; row < rows; ++row) cells[row] = static_cast<T>(get(row));
    return {};
  }

  // fill(row, cells) writes an array of `shape`.
  template <typename T, typename Fill>
  Status AddArrays(const Shape& shape, const Fill& fill) {
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add(Batched(shape), &cells));
    const size_t stride = CountElements(shape);
    for (size_t row = 0, rows = rows_; row < rows; ++row) fill(row, cells + row * stride);
    return {};
  }

  // `bytes` holds an array of `shape` for each row.
  Status AddCopy(Type type, const Shape& shape, const char* bytes) {
    void* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(sink_->Allocate(type, Batched(shape), &cells));
    std::copy_n(bytes, rows_ * CountElements(shape) * SizeOf(type), static_cast<char*>(cells));
    return {};
  }

  // get(row) is a view that stays valid during the call.
  template <typename Get>
  Status AddStrings(const Get& get) {
    std::vector<std::string_view> strings(rows_);
    for (size_t row = 0; row < rows_; ++row) strings[row] = get(row);
    void* tensor = nullptr;
    TFEXT_RETURN_IF_ERROR(sink_->Allocate(Type::kString, batch_shape_, &tensor));
    sink_->SetStrings(tensor, 0, strings.data(), rows_);
    return {};
  }

  // Adds the values of all rows, size(row) for each, and then the row splits.
  template <typename T, typename Size, typename Fill>
  Status AddRagged(const Size& size, const Fill& fill) {
    int64_t total = 0;
    for (size_t row = 0; row < rows_; ++row) total += size(row);
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add({total}, &cells));
    for (size_t row = 0; row < rows_; cells += size(row++)) fill(row, cells);
    return AddRowSplits(size);
  }

  // Adds nothing for a single row, whose values are a dense output.
  template <typename Size>
  Status AddRowSplits(const Size& size) {
    if (batch_shape_.empty()) return {};
    int64_t* splits = nullptr;
    TFEXT_RETURN_IF_ERROR(Add({static_cast<int64_t>(rows_) + 1}, &splits));
    splits[0] = 0;
    for (size_t row = 0; row < rows_; ++row) splits[row + 1] = splits[row] + size(row);
    return {};
  }

 private:
  Shape Batched(Shape shape) const {
    shape.insert(shape.begin(), batch_shape_.begin(), batch_shape_.end());
    return shape;
  }

  template <typename T>
  Status Add(const Shape& shape, T** cells) {
    void* memory = nullptr;
    Status status = sink_->Allocate(TypeOf<T>(), shape, &memory);
    *cells = static_cast<T*>(memory);
    return status;
  }

  Shape batch_shape_;
  size_t rows_;
  BatchSink* sink_;
};

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_ROW_WRITER_H_
