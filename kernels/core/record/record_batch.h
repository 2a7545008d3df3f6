#ifndef KERNELS_CORE_RECORD_RECORD_BATCH_H_
#define KERNELS_CORE_RECORD_RECORD_BATCH_H_

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/record/column.h"
#include "kernels/core/record/layout.h"
#include "kernels/core/record/schema.h"

namespace tfext {

// Parses Examples into columns. Add() checks a record completely but copies nothing, so a bad one
// can be left out; Write() then copies each array once. Records must stay alive until Clear().
class RecordBatch {
 public:
  // `schema` must have passed CheckSchema() and must outlive the batch.
  explicit RecordBatch(const Schema* schema, bool refuse_other_keys = false);

  // On failure the batch is unchanged.
  Status Add(std::string_view record);

  // Allocates each field's outputs in turn, and fills them.
  Status Write(bool single, const Workers& workers, Outputs* outputs) const;

  size_t rows() const { return rows_; }
  void Clear();

 private:
  // What the current record holds under a key of the schema.
  struct Found {
    std::string_view message;
    Feature feature;
    std::optional<std::string_view> feature_list;
  };

  Status FindKeys(std::string_view record);

  std::vector<Column> columns_;
  bool refuse_other_keys_;
  // Several fields can read one key.
  std::unordered_map<std::string_view, size_t> slot_of_key_;
  std::vector<size_t> slot_of_column_;
  std::vector<Found> found_;
  size_t rows_ = 0;
  size_t input_bytes_ = 0;
};

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_RECORD_BATCH_H_
