#ifndef KERNELS_CORE_RECORD_PARSE_SCHEMA_OPTIONS_H_
#define KERNELS_CORE_RECORD_PARSE_SCHEMA_OPTIONS_H_

#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/batch/output_spec.h"
#include "kernels/core/record/example/schema.h"

namespace tfext::record {

// Reads an option that is a list of fields. It may be absent.
Schema ReadFields(Options& options, std::string_view name);

// The options that RecordDataset and parse_records share: the schema, and how to pad.
class SchemaOptions {
 public:
  explicit SchemaOptions(Options& options);

  // Fields of varying size are packed differently in a batch and in a `single` record.
  const Schema& schema(bool single) const { return single ? single_ : batched_; }
  std::vector<batch::OutputSpec> Outputs(bool single) const;

 private:
  Schema batched_;
  Schema single_;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_SCHEMA_OPTIONS_H_
