#ifndef KERNELS_CORE_RECORD_PARSE_RECORD_BATCH_H_
#define KERNELS_CORE_RECORD_PARSE_RECORD_BATCH_H_

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/record/example/schema.h"
#include "kernels/core/record/parse/column.h"
#include "kernels/core/record/parse/layout.h"
#include "kernels/core/record/parse/record_loader.h"

namespace tfext::record {

// Parses Examples into columns. Add() checks a record completely but copies nothing, so a bad one
// can be left out; Write() then copies each array once. Records must stay alive until Clear().
class RecordBatch {
 public:
  // `schema` must have passed CheckSchema() and must outlive the batch.
  explicit RecordBatch(const Schema* schema, bool refuse_other_keys = false);

  // On failure the batch is unchanged.
  Status Add(std::string_view record);

  // Reserves the outputs of large arrays of fixed shape, for a batch of up to `rows` records, so
  // that LoadRecord() can fill them. The patterns in the result are valid until the next Add().
  std::vector<Landing> PrepareLandings(size_t rows, batch::BatchSink* sink);
  // Follows the Add() of a record in which LoadRecord() left this gap.
  void NoteLanded(const Landing& landing, const char* gap) {
    columns_[landing.column].NoteLanded(gap);
  }

  // Allocates each field's outputs in turn, and fills them.
  Status Write(bool single, const Workers& workers, batch::BatchSink* sink);

  // From now on, records() has those that were added.
  void ListRecords() { lists_records_ = true; }
  const std::vector<std::string_view>& records() const { return records_; }

  const Column& column(size_t field) {
    columns_[field].SpellOut();
    return columns_[field];
  }
  size_t rows() const { return rows_; }
  void Clear();

 private:
  // What the current record holds under a key of the schema.
  struct Found {
    std::string_view entry;
    // If so, `message` and `feature` are not set.
    bool fits_pattern = false;
    std::string_view message;
    Feature feature;
    std::optional<std::string_view> feature_list;
  };

  using OtherKeys = std::map<std::pair<std::string_view, Section>, std::string_view>;
  static constexpr size_t kNone = SIZE_MAX;

  // False, with nothing added, unless the record has just the last one's keys, in the same order,
  // and every entry fits its pattern.
  bool AddIfUsual(std::string_view record);
  Status AddAny(std::string_view record);
  Status FindKeys(std::string_view record);
  bool FindFeatures(std::string_view record, OtherKeys* others);
  bool FindFeatureLists(std::string_view record, OtherKeys* others);
  void ListUsualColumns();
  size_t SlotOf(std::string_view key) const;
  bool FitsPattern(size_t slot, std::string_view entry) const;

  std::vector<Column> columns_;
  bool refuse_other_keys_;
  // Several fields can read one key.
  std::unordered_map<std::string_view, size_t> slot_of_key_;
  std::vector<size_t> slot_of_column_;
  // For a key that one field reads, and may read from the features, that field. Else kNone.
  std::vector<size_t> only_column_of_slot_;
  // The slots of the last record's entries, which the next is likely to repeat.
  std::vector<size_t> usual_slots_;
  // The columns of those slots, if they are all the columns. Else it is empty.
  std::vector<Column*> usual_columns_;
  bool has_new_order_ = false;
  std::vector<Found> found_;
  bool lists_records_ = false;
  std::vector<std::string_view> records_;
  size_t rows_ = 0;
  size_t input_bytes_ = 0;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_RECORD_BATCH_H_
