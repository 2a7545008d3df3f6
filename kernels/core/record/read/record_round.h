// Reads a round of records on several threads, and adds them to a batch in order.

#ifndef KERNELS_CORE_RECORD_READ_RECORD_ROUND_H_
#define KERNELS_CORE_RECORD_READ_RECORD_ROUND_H_

#include <functional>
#include <memory>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/io/file.h"
#include "kernels/core/record/parse/record_batch.h"
#include "kernels/core/record/parse/record_loader.h"

namespace tfext::record {

// Gives an open file, or null. It is called from several threads.
using OpenFile = std::function<std::shared_ptr<const io::File>(size_t file)>;

// Returns how many records were added, which are those before the first that cannot be read or
// parsed. They lie one after another in `buffer`, which must have room for all extents.
size_t ReadRound(const std::vector<Extent>& extents, const OpenFile& open,
                 const std::vector<Landing>& landings, const Workers& workers, bool is_remote,
                 char* buffer, RecordBatch* batch);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_ROUND_H_
