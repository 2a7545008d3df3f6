#ifndef KERNELS_CORE_RECORD_EXAMPLE_DTYPE_H_
#define KERNELS_CORE_RECORD_EXAMPLE_DTYPE_H_

#include <cstdint>
#include <string_view>

#include "kernels/core/batch/type.h"
#include "kernels/core/record/example/wire.h"

namespace tfext::record {

enum class TypeKind : uint8_t { kBool, kSigned, kUnsigned, kFloat, kComplex, kString };

// An element type, and how records store it. There is one object for each, so pointers compare.
struct DType {
  constexpr DType(batch::Type type, TypeKind kind, uint8_t value_field, WireType value_type)
      : type(type),
        name(batch::NameOf(type)),
        kind(kind),
        size(batch::FactsOf(type).size),
        value_field(value_field),
        value_type(value_type) {}

  batch::Type type;
  std::string_view name;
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

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_DTYPE_H_
