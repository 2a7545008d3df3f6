#include "kernels/core/text/scan/word_table.h"

#include <utility>

namespace tfext::text {

size_t WordTable::Add(std::string_view word, uint64_t hash) {
  Slot& slot = slots_[SlotOf(word, hash)];
  if (slot.number != 0) return slot.number - 1;
  text_ += word;
  ends_.push_back(text_.size());
  slot = {static_cast<uint32_t>(hash), static_cast<uint32_t>(size())};
  if (2 * size() > slots_.size()) {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot used : slots_) {
      if (used.number == 0) continue;
      size_t at = used.hash & (larger.size() - 1);
      while (larger[at].number != 0) at = (at + 1) & (larger.size() - 1);
      larger[at] = used;
    }
    slots_ = std::move(larger);
  }
  return size() - 1;
}

}  // namespace tfext::text
