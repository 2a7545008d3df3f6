#ifndef KERNELS_CORE_TEXT_SCAN_TURNS_H_
#define KERNELS_CORE_TEXT_SCAN_TURNS_H_

#include <cstdint>

namespace tfext::text {

// Tells whether the colons and delimiters of a text take turns, a colon first.
class Turns {
 public:
  // Takes a bit for each of the next 64 bytes.
  void Add(uint64_t colons, uint64_t delimiters) {
    const uint64_t both = colons | delimiters;
    // If they do, the difference has the bits from each colon up to its delimiter.
    const uint64_t inside = delimiters - colons - carry_;
    wrong_ |= (inside ^ (inside << 1U | carry_) ^ both) | ((inside & both) ^ colons);
    carry_ = inside >> 63U;
  }

  bool are_taken() const { return wrong_ == 0; }

 private:
  uint64_t carry_ = 0;
  uint64_t wrong_ = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_TURNS_H_
