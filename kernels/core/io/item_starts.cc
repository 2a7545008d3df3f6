#include "kernels/core/io/item_starts.h"

namespace tfext::io {

void GuessItemStarts(std::string_view piece, const ItemSizeGuess& size_of,
                     std::vector<uint32_t>* starts) {
  // Items are believed from so many in a row. If they are larger than the search, they are so few
  // that finding them does not pay.
  constexpr size_t kChain = 8;
  constexpr size_t kSearch = 2048;
  for (size_t first = 0; first < kSearch; ++first) {
    starts->clear();
    for (size_t at = first; at + kItemHeadSize <= piece.size();) {
      const size_t size = size_of(piece.data() + at);
      if (size == 0) break;
      starts->push_back(at);
      at += size;
    }
    if (starts->size() >= kChain) return;
  }
  starts->clear();
}

}  // namespace tfext::io
