#ifndef KERNELS_CORE_RECORD_READ_RECORD_SUMMARY_H_
#define KERNELS_CORE_RECORD_READ_RECORD_SUMMARY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"
#include "kernels/core/record/example/schema.h"

namespace tfext::record {

struct RecordSummary {
  io::Compression compression = io::Compression::kNone;
  // Of the intact records, and without their framing.
  uint64_t records = 0;
  uint64_t record_bytes = 0;
  uint64_t smallest = 0;
  uint64_t largest = 0;
  std::vector<std::string> damage;
  // If asked for: the schema, or why there is none.
  Schema schema;
  std::string schema_problem;
};

// Reads the whole file and checks every checksum. Damage is listed, not returned.
Status SummarizeRecords(const io::FileSystem& files, const std::string& path, bool infer_schema,
                        io::Progress progress, RecordSummary* summary);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_SUMMARY_H_
