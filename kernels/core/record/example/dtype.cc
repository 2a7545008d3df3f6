#include "kernels/core/record/example/dtype.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/base/bytes.h"

namespace tfext::record {
namespace {

constexpr DType kDTypes[] = {
    {batch::Type::kFloat32, TypeKind::kFloat, 5, WireType::kFixed32},
    {batch::Type::kFloat64, TypeKind::kFloat, 6, WireType::kFixed64},
    {batch::Type::kInt32, TypeKind::kSigned, 7, WireType::kVarint},
    {batch::Type::kUint8, TypeKind::kUnsigned, 7, WireType::kVarint},
    {batch::Type::kInt16, TypeKind::kSigned, 7, WireType::kVarint},
    {batch::Type::kInt8, TypeKind::kSigned, 7, WireType::kVarint},
    {batch::Type::kString, TypeKind::kString, 8, WireType::kBytes},
    {batch::Type::kComplex64, TypeKind::kComplex, 9, WireType::kFixed32},
    {batch::Type::kInt64, TypeKind::kSigned, 10, WireType::kVarint},
    {batch::Type::kBool, TypeKind::kBool, 11, WireType::kVarint},
    {batch::Type::kBfloat16, TypeKind::kFloat, 13, WireType::kVarint},
    {batch::Type::kUint16, TypeKind::kUnsigned, 7, WireType::kVarint},
    {batch::Type::kComplex128, TypeKind::kComplex, 12, WireType::kFixed64},
    {batch::Type::kFloat16, TypeKind::kFloat, 13, WireType::kVarint},
    {batch::Type::kUint32, TypeKind::kUnsigned, 16, WireType::kVarint},
    {batch::Type::kUint64, TypeKind::kUnsigned, 17, WireType::kVarint},
};

// An IEEE 754 format of 16 bits with `fraction_bits` after the point.
bool StoreSixteenBits(double value, int fraction_bits, char* out) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int64_t one = int64_t{1} << fraction_bits;
  const int64_t infinity = (2 * bias + 1) * one;
  int64_t bits = std::isnan(value) ? infinity + one / 2 : infinity;
  if (std::isfinite(value)) {
    // A carry out of the fraction raises the exponent by itself, also from a subnormal.
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    bits = (exponent + bias - 1) * one +
           std::llrint(std::ldexp(std::fabs(value), fraction_bits - exponent));
    if (bits >= infinity) return false;
  }
  Store(static_cast<uint16_t>(bits + (std::signbit(value) ? 0x8000 : 0)), out);
  return true;
}

}  // namespace

const DType* DTypeByNumber(uint64_t number) {
  for (const DType& dtype : kDTypes) {
    if (static_cast<uint64_t>(dtype.type) == number) return &dtype;
  }
  return nullptr;
}

const DType* DTypeByName(std::string_view name) {
  for (const DType& dtype : kDTypes) {
    if (dtype.name == name) return &dtype;
  }
  return nullptr;
}

bool StoreFloat(double value, const DType& dtype, char* out) {
  if (dtype.size == 2) return StoreSixteenBits(value, dtype.name == "float16" ? 10 : 7, out);
  // The sources, float32 and int64, cannot overflow the wider types.
  if (dtype.size == 4) {
    Store(static_cast<float>(value), out);
  } else {
    Store(value, out);
  }
  return true;
}

}  // namespace tfext::record
