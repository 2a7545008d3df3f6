#include "kernels/core/record/dtype.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/base/bytes.h"

namespace tfext {
namespace {

constexpr DType kDTypes[] = {
    {"float32", 1, TypeKind::kFloat, 4, 5, WireType::kFixed32},
    {"float64", 2, TypeKind::kFloat, 8, 6, WireType::kFixed64},
    {"int32", 3, TypeKind::kSigned, 4, 7, WireType::kVarint},
    {"uint8", 4, TypeKind::kUnsigned, 1, 7, WireType::kVarint},
    {"int16", 5, TypeKind::kSigned, 2, 7, WireType::kVarint},
    {"int8", 6, TypeKind::kSigned, 1, 7, WireType::kVarint},
    {"string", 7, TypeKind::kString, sizeof(std::string_view), 8, WireType::kBytes},
    {"complex64", 8, TypeKind::kComplex, 8, 9, WireType::kFixed32},
    {"int64", 9, TypeKind::kSigned, 8, 10, WireType::kVarint},
    {"bool", 10, TypeKind::kBool, 1, 11, WireType::kVarint},
    {"bfloat16", 14, TypeKind::kFloat, 2, 13, WireType::kVarint},
    {"uint16", 17, TypeKind::kUnsigned, 2, 7, WireType::kVarint},
    {"complex128", 18, TypeKind::kComplex, 16, 12, WireType::kFixed64},
    {"float16", 19, TypeKind::kFloat, 2, 13, WireType::kVarint},
    {"uint32", 22, TypeKind::kUnsigned, 4, 16, WireType::kVarint},
    {"uint64", 23, TypeKind::kUnsigned, 8, 17, WireType::kVarint},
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
    if (static_cast<uint64_t>(dtype.number) == number) return &dtype;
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

}  // namespace tfext
