#ifndef KERNELS_CORE_TEXT_SCAN_BUCKETS_H_
#define KERNELS_CORE_TEXT_SCAN_BUCKETS_H_

#include <cstddef>
#include <cstdint>

namespace tfext::text {

// An unsigned modulo without a division, which is slow on many processors.
class Buckets {
 public:
  // `count` is below 2^63. With 0, a key stays as it is.
  explicit Buckets(uint64_t count) : count_(count), inverse_(count == 0 ? 0 : UINT64_MAX / count) {}

  uint64_t count() const { return count_; }
  uint64_t inverse() const { return inverse_; }

  int64_t Of(uint64_t key) const {
    // The quotient is right, or one too small.
    const auto quotient = static_cast<uint64_t>(__uint128_t{key} * inverse_ >> 64U);
    const uint64_t rest = key - quotient * count_;
    return static_cast<int64_t>(rest >= count_ ? rest - count_ : rest);
  }

  // Sets out[i * step] for each key.
  void OfEach(const uint64_t* keys, size_t count, int64_t* out, size_t step) const {
    const Buckets copy = *this;  // It stays in registers, although the loops write to memory.
    if (const uint64_t mask = count_ - 1; (count_ & mask) == 0) {
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) out[i * step] = static_cast<int64_t>(keys[i] & mask);
    } else {
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) out[i * step] = copy.Of(keys[i]);
    }
  }

 private:
  uint64_t count_;
  uint64_t inverse_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_BUCKETS_H_
