// Lays parsed rows out as tensors.

#ifndef KERNELS_CORE_TEXT_ROWS_BATCH_WRITER_H_
#define KERNELS_CORE_TEXT_ROWS_BATCH_WRITER_H_

#include <cstdint>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/batch/batch_sink.h"
#include "kernels/core/text/rows/block.h"

namespace tfext::text {

struct WriteOptions {
  // The one row of a fixed or dense output has no batch dimension.
  bool single = false;
  int64_t max_dense_bytes = INT64_MAX;
  // What to do about a dense output that is larger.
  const char* dense_remedy = "";
};

// Writes the tensors of each output in turn. Of a repeated id, a dense output shows the largest
// value.
Status WriteBatch(const std::vector<Segment>& segments,
                  const std::vector<batch::OutputSpec>& outputs, const WriteOptions& options,
                  const Workers& workers, batch::BatchSink* sink);

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_ROWS_BATCH_WRITER_H_
