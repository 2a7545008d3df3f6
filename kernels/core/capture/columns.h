// Writes rows as tensors, without knowing TensorFlow.

#ifndef KERNELS_CORE_CAPTURE_COLUMNS_H_
#define KERNELS_CORE_CAPTURE_COLUMNS_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/core/base/status.h"

namespace tfext {

enum class CellType { kBool, kUint8, kInt16, kInt32, kInt64, kFloat64 };

template <typename T>
constexpr CellType CellTypeOf() {
  if constexpr (std::is_same_v<T, bool>) return CellType::kBool;
  if constexpr (std::is_same_v<T, uint8_t>) return CellType::kUint8;
  if constexpr (std::is_same_v<T, int16_t>) return CellType::kInt16;
  if constexpr (std::is_same_v<T, int32_t>) return CellType::kInt32;
  return std::is_same_v<T, int64_t> ? CellType::kInt64 : CellType::kFloat64;
}

// Appends one output after another. The callbacks take a row's number.
class Columns {
 public:
  // `batch_shape` leads every output's shape. It is empty for a single row.
  explicit Columns(std::vector<int64_t> batch_shape)
      : batch_shape_(std::move(batch_shape)), rows_(SizeOf(batch_shape_)) {}
  virtual ~Columns() = default;

  size_t rows() const { return rows_; }

  template <typename T, typename Get>
  Status AddNumbers(const Get& get) {
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add(batch_shape_, &cells));
    for (size_t row = 0, rows = rows_; row < rows; ++row) cells[row] = static_cast<T>(get(row));
    return {};
  }

  // fill(row, cells) writes an array of `shape`.
  template <typename T, typename Fill>
  Status AddArrays(const std::vector<int64_t>& shape, const Fill& fill) {
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add(Batched(shape), &cells));
    const size_t stride = SizeOf(shape);
    for (size_t row = 0, rows = rows_; row < rows; ++row) fill(row, cells + row * stride);
    return {};
  }

  // `bytes` holds an array of `shape` for each row.
  template <typename T>
  Status AddCopy(const std::vector<int64_t>& shape, const char* bytes) {
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add(Batched(shape), &cells));
    std::copy_n(bytes, rows_ * SizeOf(shape) * sizeof(T), reinterpret_cast<char*>(cells));
    return {};
  }

  // get(row) is a std::array of bytes.
  template <typename Get>
  Status AddAddresses(const Get& get) {
    constexpr int64_t kSize = sizeof(decltype(get(0)));
    return AddArrays<uint8_t>(
        {kSize}, [&](size_t row, uint8_t* cells) { std::memcpy(cells, get(row).data(), kSize); });
  }

  // The values of all rows, and then AddRowSplits().
  template <typename T, typename Size, typename Fill>
  Status AddRagged(const Size& size, const Fill& fill) {
    int64_t total = 0;
    for (size_t row = 0; row < rows_; ++row) total += size(row);
    T* cells = nullptr;
    TFEXT_RETURN_IF_ERROR(Add({total}, &cells));
    for (size_t row = 0; row < rows_; cells += size(row++)) fill(row, cells);
    return AddRowSplits(size);
  }

  // Adds nothing for a single row.
  template <typename Size>
  Status AddRowSplits(const Size& size) {
    if (batch_shape_.empty()) return {};
    int64_t* splits = nullptr;
    TFEXT_RETURN_IF_ERROR(Add({static_cast<int64_t>(rows_) + 1}, &splits));
    splits[0] = 0;
    for (size_t row = 0; row < rows_; ++row) splits[row + 1] = splits[row] + size(row);
    return {};
  }

  // One for each row.
  virtual Status AddStrings(const std::vector<std::string_view>& strings) = 0;

 protected:
  virtual Status Allocate(CellType type, const std::vector<int64_t>& shape, void** cells) = 0;

  const std::vector<int64_t>& batch_shape() const { return batch_shape_; }

 private:
  static size_t SizeOf(const std::vector<int64_t>& shape) {
    size_t size = 1;
    for (const int64_t dimension : shape) size *= dimension;
    return size;
  }

  std::vector<int64_t> Batched(std::vector<int64_t> shape) const {
    shape.insert(shape.begin(), batch_shape_.begin(), batch_shape_.end());
    return shape;
  }

  template <typename T>
  Status Add(const std::vector<int64_t>& shape, T** cells) {
    void* memory = nullptr;
    Status status = Allocate(CellTypeOf<T>(), shape, &memory);
    *cells = static_cast<T*>(memory);
    return status;
  }

  std::vector<int64_t> batch_shape_;
  size_t rows_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_COLUMNS_H_
