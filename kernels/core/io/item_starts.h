#ifndef KERNELS_CORE_IO_ITEM_STARTS_H_
#define KERNELS_CORE_IO_ITEM_STARTS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace tfext::io {

// The size of the item that seems to start with these kItemHeadSize bytes, or 0 if none does.
using ItemSizeGuess = std::function<size_t(const char* head)>;
constexpr size_t kItemHeadSize = 16;

// Guesses where the items in a piece of a file start. That is good for prefetching only: the piece
// can begin anywhere, and an item's content may look like items.
void GuessItemStarts(std::string_view piece, const ItemSizeGuess& size_of,
                     std::vector<uint32_t>* starts);

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_ITEM_STARTS_H_
