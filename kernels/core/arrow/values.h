#ifndef KERNELS_CORE_ARROW_VALUES_H_
#define KERNELS_CORE_ARROW_VALUES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/arrow/c_interface.h"
#include "kernels/core/base/bytes.h"
#include "kernels/core/text/scan/buffer.h"

namespace tfext::arrow {

// A typed view of an Arrow array, which must outlive it. Indexes count from the array's offset.
class Values {
 public:
  enum class Kind {
    kNull,
    kBool,
    kNumber,
    kText,
    kDecimal,
    kUuid,
    kDate,
    kTimestamp,
    kDictionary,
    kList,
    kStruct,
    kUnknown
  };

  Values(const ArrowSchema& schema, const ArrowArray& array);

  Kind kind() const { return kind_; }
  bool is_scalar() const { return plain().kind_ < Kind::kDictionary; }
  std::string_view name() const { return name_; }
  int64_t size() const { return array_->length; }
  // A dictionary's values, a list's items, or a struct's fields.
  const std::vector<Values>& children() const { return children_; }
  // What has the values: the dictionary, if there is one.
  const Values& plain() const { return kind_ == Kind::kDictionary ? children_[0].plain() : *this; }

  bool IsValid(int64_t i) const { return validity_ == nullptr ? kind_ != Kind::kNull : Bit(0, i); }

  // Calls `visit(i)` for each null among the `count` values from `first` on, counting from there.
  template <typename Visit>
  void ForEachNull(int64_t first, size_t count, const Visit& visit) const {
    if (validity_ == nullptr) return;
    constexpr size_t kBits = 56;
    size_t i = 0;
    for (; i + 64 <= count; i += kBits) {
      const uint64_t bit = array_->offset + first + i;
      uint64_t nulls = ~(Load<uint64_t>(validity_ + bit / 8) >> bit % 8) & ((1ULL << kBits) - 1);
      for (; nulls != 0; nulls &= nulls - 1) visit(i + __builtin_ctzll(nulls));
    }
    for (; i < count; ++i) {
      if (!Bit(0, first + static_cast<int64_t>(i))) visit(i);
    }
  }

  // For numbers, and a dictionary's indexes: calls `visit` with a zero of their type.
  template <typename Visit>
  auto WithNumberType(const Visit& visit) const {
    switch (format_[0]) {  // clang-format off
      case 'c': return visit(int8_t{});
      case 'C': return visit(uint8_t{});
      case 's': return visit(int16_t{});
      case 'S': return visit(uint16_t{});
      case 'i': return visit(int32_t{});
      case 'I': return visit(uint32_t{});
      case 'l': return visit(int64_t{});
      case 'L': return visit(uint64_t{});
      case 'f': return visit(float{});
      default: return visit(double{});
    }  // clang-format on
  }

  // Where the `i`th of the values of that size is. It may not be aligned.
  const char* Address(int64_t i, size_t size, size_t buffer = 1) const {
    return static_cast<const char*>(array_->buffers[buffer]) + (array_->offset + i) * size;
  }

  // The first of a list's items and their number.
  std::pair<int64_t, int64_t> Items(int64_t i) const;
  // The index in a struct's fields.
  int64_t InFields(int64_t i) const { return array_->offset + i; }

  // Appends a scalar as a CSV file would have it. A null is nothing.
  void Render(int64_t i, text::Buffer<char>* out) const;

 private:
  template <typename T>
  T At(int64_t i, size_t buffer = 1) const {
    return Load<T>(Address(i, sizeof(T), buffer));
  }
  bool Bit(size_t buffer, int64_t i) const {
    const uint64_t bit = array_->offset + i;
    return (static_cast<const uint8_t*>(array_->buffers[buffer])[bit / 8] >> bit % 8 & 1U) != 0;
  }
  int64_t Offset(int64_t i, bool large, size_t buffer = 1) const {
    return large ? At<int64_t>(i, buffer) : At<int32_t>(i, buffer);
  }
  Kind Classify(const ArrowSchema& schema);
  std::string_view Text(int64_t i) const;

  const ArrowArray* array_;
  std::string_view format_;
  std::string_view name_;
  const char* validity_ = nullptr;
  // A fixed size, a decimal's scale, or a timestamp's digits after the seconds.
  int parameter_ = 0;
  Kind kind_;
  std::vector<Values> children_;
};

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_VALUES_H_
