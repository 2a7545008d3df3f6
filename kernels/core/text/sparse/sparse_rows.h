#ifndef KERNELS_CORE_TEXT_SPARSE_SPARSE_ROWS_H_
#define KERNELS_CORE_TEXT_SPARSE_SPARSE_ROWS_H_

#include <cstdint>
#include <memory>
#include <string>

#include "kernels/core/base/status.h"
#include "kernels/core/text/rows/block.h"
#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// "2,10", "2:0.5,10:1", "0.5,1" (a value's position is its id) or libffm's "0:2:0.5,1:10:1".
enum class RowSyntax { kIds, kKeyValues, kValues, kFieldKeyValues };

// What becomes of an id that a row repeats.
enum class Duplicates { kKeep, kLast, kSum, kError };

// Reads the option `duplicates`.
inline Duplicates ReadDuplicates(Options& options) {
  return static_cast<Duplicates>(options.Choice("duplicates", {"keep", "last", "sum", "error"}));
}

// Reads the option `max_id`, the width of a matrix.
inline int64_t ReadMaxId(Options& options) {
  return options.OptionalInteger("max_id", {0}).value_or(kWidestInBatch);
}

struct RowFormat {
  RowSyntax syntax = RowSyntax::kKeyValues;
  // Int32, int64, float or double.
  batch::Type type = batch::Type::kFloat32;
  char delimiter = ',';
  int64_t max_id = kWidestInBatch;
  Duplicates duplicates = Duplicates::kKeep;
  // Unsorted rows keep their repeats.
  bool sorted = true;
  // Is subtracted from each id.
  int64_t index_base = 0;
  // For kIds: the value at an id is the id itself, or else these bytes, or else 1.
  bool id_as_value = false;
  std::string present_value;
  // The user's name for the delimiter.
  const char* delimiter_argument = "field_delim";
  Vectors vectors = BestVectors();
};

// Parses a row into one column of ids and values, and for kFieldKeyValues a second of fields.
class SparseRowParser : public LineParser {
 public:
  static std::unique_ptr<SparseRowParser> For(const RowFormat& format);

  // Like Parse(), for the tokens that are left.
  virtual Status ParseRest(Tokenizer* tokens, Column* columns) = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SPARSE_SPARSE_ROWS_H_
