#ifndef KERNELS_CORE_TEXT_SCAN_HASH_CELLS_H_
#define KERNELS_CORE_TEXT_SCAN_HASH_CELLS_H_

#include <cstddef>
#include <cstdint>

#include "kernels/core/text/scan/buckets.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// Sets out[i * step] to the bucket of cell i's Fingerprint().
void HashCells(const CellRows& cells, const Buckets& buckets, Vectors vectors, int64_t* out,
               size_t step);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_HASH_CELLS_H_
