#ifndef KERNELS_CORE_RECORD_DTYPE_H_
#define KERNELS_CORE_RECORD_DTYPE_H_

#include <cstdint>
#include <string_view>

#include "kernels/core/record/wire.h"

namespace tfext {

enum class TypeKind : uint8_t { kBool, kSigned, kUnsigned, kFloat, kComplex, kString };

// An element type. There is one object for each, so pointers compare.
struct DType {
  // TensorFlow's name and DataType number.
  std::string_view name;
  int number;
  TypeKind kind;
  // Bytes in an output buffer, where a string is a std::string_view.
  uint8_t size;
  // The repeated field of TensorProto that can hold the values, and their encoding there.
  uint8_t value_field;
  WireType value_type;
};

// Null for a type that records cannot hold.
const DType* DTypeByNumber(uint64_t number);
const DType* DTypeByName(std::string_view name);

// Rounds to the nearest value of a floating-point `dtype`, ties to even, and stores it.
// False if a finite value overflows.
bool StoreFloat(double value, const DType& dtype, char* out);

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_DTYPE_H_
