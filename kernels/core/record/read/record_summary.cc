#include "kernels/core/record/read/record_summary.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/faults.h"
#include "kernels/core/record/example/inference.h"
#include "kernels/core/record/framing/record_reader.h"

namespace tfext::record {

Status SummarizeRecords(const io::FileSystem& files, const std::string& path, bool infer_schema,
                        io::Progress progress, RecordSummary* summary) {
  RecordReader reader;
  TFEXT_RETURN_IF_ERROR(reader.Open(files, path, std::move(progress)));
  summary->compression = reader.input().compression();
  SchemaInferrer inferrer;
  Status problem;
  std::string_view record;
  Status fault;
  for (Step step; (step = reader.Next(&record, &fault)) != Step::kEnd;) {
    if (step == Step::kFault) {
      TFEXT_RETURN_IF_ERROR(NoteDamage(fault, &summary->damage));
      continue;
    }
    const uint64_t size = record.size();
    summary->smallest = summary->records++ == 0 ? size : std::min(summary->smallest, size);
    summary->largest = std::max(summary->largest, size);
    summary->record_bytes += size;
    if (infer_schema && problem.ok()) {
      problem = inferrer.Add(record);
      if (!problem.ok()) problem = problem.Within(reader.LastPlace(), ": ");
    }
  }
  if (problem.ok()) problem = inferrer.Result(&summary->schema);
  if (!problem.ok()) summary->schema.clear();
  summary->schema_problem = problem.message();
  return {};
}

}  // namespace tfext::record
