#ifndef KERNELS_CORE_TEXT_SCAN_WORD_TABLE_H_
#define KERNELS_CORE_TEXT_SCAN_WORD_TABLE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tfext::text {

// Numbers distinct words in the order in which they are added, with no allocation for each. The
// caller supplies a word's Fingerprint(), which it often needs anyway.
class WordTable {
 public:
  static constexpr int64_t kAbsent = -1;

  int64_t Find(std::string_view word, uint64_t hash) const {
    return static_cast<int64_t>(slots_[SlotOf(word, hash)].number) - 1;
  }

  // Returns the word's number, which is the old size() if the word is new.
  size_t Add(std::string_view word, uint64_t hash);

  size_t size() const { return ends_.size() - 1; }
  std::string_view operator[](size_t number) const {
    return {text_.data() + ends_[number], ends_[number + 1] - ends_[number]};
  }
  size_t bytes() const {
    return text_.size() + ends_.size() * sizeof(size_t) + slots_.size() * sizeof(Slot);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    // One more than the word's, and 0 in a free slot.
    uint32_t number = 0;
  };

  // The word's slot, or the free one where it belongs.
  size_t SlotOf(std::string_view word, uint64_t hash) const {
    const auto low = static_cast<uint32_t>(hash);
    for (size_t at = low;; ++at) {
      at &= slots_.size() - 1;
      const Slot slot = slots_[at];
      if (slot.number == 0 || (slot.hash == low && (*this)[slot.number - 1] == word)) return at;
    }
  }

  std::string text_;
  std::vector<size_t> ends_ = {0};
  // A power of two, of which at most half are used.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_WORD_TABLE_H_
