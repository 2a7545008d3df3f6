#ifndef KERNELS_CORE_ENGINE_PERMUTATION_H_
#define KERNELS_CORE_ENGINE_PERMUTATION_H_

#include <array>
#include <cstdint>

namespace tfext::engine {

// A pseudo-random order of [0, size) that takes no memory: a Feistel network over the next power
// of four, applied until the result is in range (Black and Rogaway, 2002).
// Checkpoints hold only a position in this order, so it must never change.
class Permutation {
 public:
  Permutation(uint64_t size, uint64_t seed, uint64_t epoch) : size_(size) {
    while (half_bits_ < 32 && (uint64_t{1} << (2 * half_bits_)) < size) ++half_bits_;
    uint64_t state = Mix(Mix(seed) + epoch);
    for (uint64_t& key : keys_) key = state = Mix(state);
  }

  uint64_t size() const { return size_; }

  uint64_t operator()(uint64_t position) const {
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      uint64_t left = position >> half_bits_;
      uint64_t right = position & mask;
      for (const uint64_t key : keys_) {
        const uint64_t mixed = (left + Mix(right ^ key)) & mask;
        left = right;
        right = mixed;
      }
      position = left << half_bits_ | right;
    } while (position >= size_);
    return position;
  }

 private:
  // One step of SplitMix64.
  static uint64_t Mix(uint64_t x) {
    x += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30U) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27U) * 0x94d049bb133111ebU;
    return x ^ x >> 31U;
  }

  uint64_t size_;
  // Narrower halves would make some orders of a tiny dataset likelier than others.
  unsigned half_bits_ = 4;
  std::array<uint64_t, 8> keys_{};
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_PERMUTATION_H_
