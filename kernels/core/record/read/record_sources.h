// The two ways through record files: in stored order, and shuffled by position.

#ifndef KERNELS_CORE_RECORD_READ_RECORD_SOURCES_H_
#define KERNELS_CORE_RECORD_READ_RECORD_SOURCES_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/core/engine/source.h"
#include "kernels/core/record/read/record_collector.h"
#include "kernels/core/record/read/record_table.h"

namespace tfext::record {

// What the passes over one dataset share. The pointers must outlive them.
struct RecordReading {
  const RecordFiles* files;
  RecordTable* table;
  const Schema* schema;
  SchemaOrigin origin;
  // Set to shuffle.
  std::optional<int64_t> seed;
  // Leaves out the last records of an epoch unless every shard gets one of them.
  bool equal_shards;
};

std::unique_ptr<engine::Source> NewRecordSource(const engine::SourceContext& context,
                                                const RecordReading& reading);

// The sum of the counts, or kUnknownCount.
int64_t ListedRecords(const RecordFiles& files);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_SOURCES_H_
