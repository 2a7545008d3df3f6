#ifndef KERNELS_CORE_RECORD_READ_RECORD_BLOCKS_H_
#define KERNELS_CORE_RECORD_READ_RECORD_BLOCKS_H_

#include "kernels/core/engine/block_order.h"
#include "kernels/core/record/read/record_sources.h"

namespace tfext::record {

// Shuffles in blocks, where reading single records is impossible or slow. With `by_index` a block
// is a run of records, and otherwise a whole file.
RecordSource NewRecordBlockSource(const engine::SourceContext& context,
                                  const RecordReading& reading, const engine::BlockOptions& options,
                                  bool by_index);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_BLOCKS_H_
