#ifndef KERNELS_CORE_RECORD_PARSE_COLUMN_H_
#define KERNELS_CORE_RECORD_PARSE_COLUMN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/batch/batch_sink.h"
#include "kernels/core/record/example/example.h"
#include "kernels/core/record/example/schema.h"
#include "kernels/core/record/example/values.h"
#include "kernels/core/record/parse/entry_pattern.h"

namespace tfext::record {

// A few bytes can declare a huge shape, to be filled with one repeated value or with padding.
// So an output may take 2 GiB more than its input could account for, and no more.
inline double OutputLimit(size_t input_bytes) {
  return 0x1p31 + 32.0 * static_cast<double>(input_bytes);
}

// One field of every record in a batch: where its values lie, and their shapes. It points into
// the records and the FieldSpec.
class Column {
 public:
  // A dense array: a record's whole value, or one step of a sequence.
  struct Piece {
    Values values;
    size_t first_dim;
  };

  // A record's value. The pieces of a sequence lack the field's first dimension.
  struct Cell {
    size_t first_piece;
    size_t pieces;
    // The smallest shape that holds all pieces.
    size_t first_dim;
    bool is_sequence;
  };

  explicit Column(const FieldSpec* spec) : spec_(*spec) {}

  // Adds the next record's value, from its Feature if it has one, else from its FeatureList.
  // After a failure, Truncate() must follow.
  Status Add(const Feature& feature, const std::optional<std::string_view>& feature_list,
             size_t record_size);

  // Makes the entry from which Add() has just taken a Feature the pattern, if it can be one.
  void LearnPattern(std::string_view entry);
  const EntryPattern& pattern() const { return pattern_; }

  // Adds the next record's value from an entry that fits the pattern. That only notes where it is.
  void AddLikePattern(const char* entry) { like_pattern_.push_back(entry + pattern_.head.size()); }

  // The values of the last records, which all fit the pattern. cells() lacks them until SpellOut().
  const std::vector<const char*>& like_pattern() const { return like_pattern_; }
  void SpellOut();
  size_t rows() const { return cells_.size() + like_pattern_.size(); }

  // Whether each record's value is exactly one row of the output.
  bool FillsRows() const;
  // Takes the output's memory now, unless that was done. Null if the pattern's values are not
  // exactly one row of it.
  const batch::Reservation* ReserveOutput(size_t rows, batch::BatchSink* sink);
  const batch::Reservation& reservation() const { return reservation_; }

  // If the last record's values were taken to be at `gap`, notes that they are in their row.
  void NoteLanded(const char* gap);

  // Keeps the first `rows` records.
  void Truncate(size_t rows);
  // Also lets go of the reservation.
  void Clear();

  const FieldSpec& spec() const { return spec_; }
  const std::vector<Cell>& cells() const { return cells_; }
  const Piece& piece(size_t index) const { return pieces_[index]; }
  const int64_t* dims(size_t first) const { return dims_.data() + first; }

 private:
  // These add a piece that stands for the field's dimensions from `level` on.
  Status AddFeature(const Feature& feature, size_t level);
  Status AddTensor(std::string_view proto, size_t level);
  Status AddFlat(const Values& values, size_t level);
  Status AddEmpty(size_t level);

  Status AddSequence(std::string_view feature_list, Cell* cell);
  Status CheckListKind(ListKind kind, size_t level) const;
  Status CheckSize(const Cell& cell, size_t record_size) const;
  std::string Expected(size_t level) const;

  const FieldSpec& spec_;
  std::vector<Cell> cells_;
  std::vector<Piece> pieces_;
  std::vector<int64_t> dims_;
  EntryPattern pattern_;
  std::vector<const char*> like_pattern_;
  batch::Reservation reservation_;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_COLUMN_H_
