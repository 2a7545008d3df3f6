#ifndef KERNELS_CORE_BATCH_TYPE_H_
#define KERNELS_CORE_BATCH_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kernels/core/base/options.h"

namespace tfext::batch {

// The type of an output's elements. The values are TensorFlow's DataType numbers, which
// TensorProtos store too.
enum class Type {
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBfloat16 = 14,
  kUint16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kUint32 = 22,
  kUint64 = 23,
};

struct TypeFacts {
  Type type;
  // TensorFlow's and NumPy's name.
  std::string_view name;
  // Bytes in an element. The core handles a string as a std::string_view.
  uint8_t size;
};

inline constexpr TypeFacts kTypes[] = {
    {Type::kFloat32, "float32", 4},     {Type::kInt64, "int64", 8},
    {Type::kInt32, "int32", 4},         {Type::kUint8, "uint8", 1},
    {Type::kFloat64, "float64", 8},     {Type::kString, "string", sizeof(std::string_view)},
    {Type::kBool, "bool", 1},           {Type::kInt8, "int8", 1},
    {Type::kInt16, "int16", 2},         {Type::kUint16, "uint16", 2},
    {Type::kUint32, "uint32", 4},       {Type::kUint64, "uint64", 8},
    {Type::kFloat16, "float16", 2},     {Type::kBfloat16, "bfloat16", 2},
    {Type::kComplex64, "complex64", 8}, {Type::kComplex128, "complex128", 16},
};

constexpr const TypeFacts& FactsOf(Type type) {
  const TypeFacts* facts = kTypes;
  while (facts->type != type) ++facts;
  return *facts;
}
constexpr std::string_view NameOf(Type type) { return FactsOf(type).name; }
constexpr size_t SizeOf(Type type) { return FactsOf(type).size; }

// An enumeration has the type of its underlying integer.
template <typename T>
constexpr Type TypeOf() {
  if constexpr (std::is_enum_v<T>) {
    return TypeOf<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Type::kBool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Type::kFloat32 : Type::kFloat64;
  } else {
    static_assert(std::is_integral_v<T>);
    constexpr Type kSigned[] = {Type::kInt8, Type::kInt16, Type::kInt32, Type::kInt64};
    constexpr Type kUnsigned[] = {Type::kUint8, Type::kUint16, Type::kUint32, Type::kUint64};
    return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
  }
}

// Reads an option that names one of the `allowed` types.
Type ReadType(Options& options, std::string_view name, const std::vector<Type>& allowed);

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_TYPE_H_
