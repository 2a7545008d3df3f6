// The two ways through record files: in stored order, and shuffled by position.

#ifndef KERNELS_CORE_RECORD_READ_RECORD_SOURCES_H_
#define KERNELS_CORE_RECORD_READ_RECORD_SOURCES_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/core/engine/shuffled_source.h"
#include "kernels/core/engine/source.h"
#include "kernels/core/record/read/record_collector.h"
#include "kernels/core/record/read/record_subset.h"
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
  engine::EpochBounds bounds = {};
  // Null for all records.
  RecordSubset* subset = nullptr;
};

struct RecordSource {
  std::unique_ptr<engine::Source> source;
  // Holds the source's rows.
  RecordCollector* collector;
};

// The fault of a record whose `subset_by` cannot be read.
inline engine::Fault BadKey(const Status& status, const std::string& place,
                            const std::string& path) {
  return {InvalidArgument(place, ": ", status.message(), "; 1 record lost"), path, true};
}

RecordSource NewRecordSource(const engine::SourceContext& context, const RecordReading& reading);

// Reads a record by its place and adds it, or says why not.
bool AddMember(const RecordReading& reading, const RecordSubset::Member& member,
               RecordCollector* collector, engine::Fault* fault);

// The sum of the counts, or kUnknownCount.
int64_t ListedRecords(const RecordFiles& files);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_SOURCES_H_
