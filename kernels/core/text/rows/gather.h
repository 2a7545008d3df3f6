#ifndef KERNELS_CORE_TEXT_ROWS_GATHER_H_
#define KERNELS_CORE_TEXT_ROWS_GATHER_H_

#include <cstddef>
#include <memory>
#include <vector>

#include "kernels/core/text/rows/block.h"

namespace tfext::text {

struct BlockRow {
  const Block* block;
  size_t row;
};

// Copies rows from anywhere into a new block.
std::shared_ptr<Block> GatherRows(const std::vector<BlockRow>& rows,
                                  const std::vector<batch::OutputSpec>& outputs);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_ROWS_GATHER_H_
