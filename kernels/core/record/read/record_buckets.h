#ifndef KERNELS_CORE_RECORD_READ_RECORD_BUCKETS_H_
#define KERNELS_CORE_RECORD_READ_RECORD_BUCKETS_H_

#include <cstddef>
#include <memory>

#include "kernels/core/record/read/record_sources.h"

namespace tfext::record {

// Takes windows of 64 batches from `records`, and within each lets records share a batch whose
// field `column` is of like size. The batches of a window come in random order.
//
// An epoch is one split. A checkpoint holds the place where the window began, and how much of it
// was used.
std::unique_ptr<engine::Source> NewBucketedSource(const engine::SourceContext& context,
                                                  const Schema* schema, RecordSource records,
                                                  size_t column, int64_t batch_size, int64_t seed);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_BUCKETS_H_
