// The two ways through record files: in stored order, and shuffled by position.

#ifndef KERNELS_CORE_RECORD_RECORD_SOURCES_H_
#define KERNELS_CORE_RECORD_RECORD_SOURCES_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/core/base/row_source.h"
#include "kernels/core/record/record_collector.h"
#include "kernels/core/record/record_table.h"

namespace tfext {

struct RecordOrder {
  // Set to shuffle.
  std::optional<int64_t> seed;
  Shard shard;
  // Leaves out the last records of an epoch that not every shard would get one of.
  bool equal_shards = false;

  // How many of `total` records all shards together read.
  int64_t Used(int64_t total) const { return equal_shards ? total - total % shard.count : total; }
};

// Rows go into `collector`. The pointers must outlive the source.
std::unique_ptr<RowSource> MakeRecordSource(const RecordFiles* files, RecordTable* table,
                                            const RecordOrder& order, const Progress& progress,
                                            RecordCollector* collector);

// The sum of the counts, or kUnknownCount.
int64_t ListedRecords(const RecordFiles& files);

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_RECORD_SOURCES_H_
