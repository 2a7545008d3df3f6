#ifndef KERNELS_CORE_TEXT_SCAN_RANKS_H_
#define KERNELS_CORE_TEXT_SCAN_RANKS_H_

#include <cstddef>
#include <cstdint>

#include "kernels/core/text/scan/buffer.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// Returns the place of each id after a stable sort, in `room`, or null if they ascend already. No
// id is negative.
const int64_t* RankIds(const int64_t* ids, size_t size, Vectors vectors, Buffer<int64_t>* room);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_RANKS_H_
