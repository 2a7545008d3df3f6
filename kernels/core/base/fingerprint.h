// The hash behind tf.strings.to_hash_bucket_fast, which is FarmHash's Fingerprint64. Its values are
// fixed for good. TensorFlow's copy cannot be used, because the core runs without TensorFlow.

#ifndef KERNELS_CORE_BASE_FINGERPRINT_H_
#define KERNELS_CORE_BASE_FINGERPRINT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/core/base/bytes.h"

namespace tfext {

namespace fingerprint {

constexpr uint64_t kPrime0 = 0xc3a5c85c97cb3127U;
constexpr uint64_t kPrime2 = 0x9ae16a3b2f90404fU;
constexpr uint64_t kOfEmpty = kPrime2;

inline uint64_t RotateRight(uint64_t word, unsigned by) { return word >> by | word << (64 - by); }
inline uint64_t Fold(uint64_t word) { return word ^ word >> 47U; }

// Makes one word of two.
inline uint64_t Merge(uint64_t first, uint64_t second, uint64_t factor) {
  return Fold((second ^ Fold((first ^ second) * factor)) * factor) * factor;
}

uint64_t OfOtherSizes(std::string_view text);

}  // namespace fingerprint

inline uint64_t Fingerprint(std::string_view text) {
  using namespace fingerprint;
  const size_t size = text.size();
  // The sizes of most ids are inlined.
  if (size < 4 || size > 16) return OfOtherSizes(text);
  const uint64_t factor = kPrime2 + 2 * size;
  if (size < 8) {
    return Merge(size + 8 * uint64_t{Load<uint32_t>(&text[0])}, Load<uint32_t>(&text[size - 4]),
                 factor);
  }
  const uint64_t front = Load<uint64_t>(&text[0]) + kPrime2;
  const auto back = Load<uint64_t>(&text[size - 8]);
  return Merge(RotateRight(back, 37) * factor + front, (RotateRight(front, 25) + back) * factor,
               factor);
}

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_FINGERPRINT_H_
