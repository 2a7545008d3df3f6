#ifndef KERNELS_CORE_RECORD_EXAMPLE_INFERENCE_H_
#define KERNELS_CORE_RECORD_EXAMPLE_INFERENCE_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"
#include "kernels/core/record/example/schema.h"

namespace tfext::record {

// Finds the narrowest schema that reads every record it is shown.
class SchemaInferrer {
 public:
  // If `keys` is not empty, other keys are ignored.
  explicit SchemaInferrer(std::set<std::string, std::less<>> keys = {}) : keys_(std::move(keys)) {}

  // Fails, and changes nothing, if the record is no Example or contradicts an earlier one.
  Status Add(std::string_view record);

  // Sorted by key. A key that never has a kind has no type, and is left out.
  Status Result(Schema* schema) const;

  int64_t records() const { return records_; }

  // What is known about the features, or the sequence steps, under one key.
  struct Evidence {
    ListKind kind = ListKind::kNone;
    // kAnySize if the lists differ in length.
    int64_t length = 0;
    // Set while every feature is one serialized tensor.
    const DType* tensor_dtype = nullptr;
    std::vector<int64_t> tensor_shape;
    bool has_step_without_kind = false;
    int64_t records = 0;
  };

 private:
  std::set<std::string, std::less<>> keys_;
  std::map<std::pair<std::string, Section>, Evidence> evidence_;
  int64_t records_ = 0;
};

struct SampleOptions {
  int64_t max_records = INT64_MAX;
  int64_t max_bytes = INT64_MAX;
  // Passes over records that Add() refuses.
  bool skip_bad_records = false;
};

struct SampleFaults {
  Status first_damage;
  Status first_bad_record;
};

// Shows the first records of some files to `inferrer`. Damage is passed over, to be met again by
// whoever reads the files.
Status SampleRecords(const io::FileSystem& files, const std::vector<std::string>& paths,
                     const SampleOptions& options, const io::Progress& progress,
                     SchemaInferrer* inferrer, SampleFaults* faults);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_INFERENCE_H_
