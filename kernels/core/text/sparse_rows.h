#ifndef KERNELS_CORE_TEXT_SPARSE_ROWS_H_
#define KERNELS_CORE_TEXT_SPARSE_ROWS_H_

#include <cstdint>
#include <memory>
#include <string>

#include "kernels/core/base/status.h"
#include "kernels/core/text/block.h"
#include "kernels/core/text/tokenizer.h"
#include "kernels/core/text/vector_scan.h"

namespace tfext {

// "2,10", "2:0.5,10:1", "0.5,1" (a value's position is its id) or libffm's "0:2:0.5,1:10:1".
enum class RowSyntax { kIds, kKeyValues, kValues, kFieldKeyValues };

// What becomes of an id that a row repeats.
enum class Duplicates { kKeep, kLast, kSum, kError };

struct RowFormat {
  RowSyntax syntax = RowSyntax::kKeyValues;
  // Int32, int64, float or double.
  ValueType type = ValueType::kFloat;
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
  bool vectors = HasVectors();
};

// Parses a row into one column of ids and values, and for kFieldKeyValues a second of fields.
class SparseRowParser : public LineParser {
 public:
  static std::unique_ptr<SparseRowParser> For(const RowFormat& format);

  // Like Parse(), for the tokens that are left.
  virtual Status ParseRest(Tokenizer* tokens, Column* columns) = 0;
};

// A copy of a row's unread tokens in the form that the vector scanners need.
class PaddedTokens {
 public:
  // Takes the rest of `tokens`, which must outlive the use of this.
  void Reset(Tokenizer* tokens, char delimiter) {
    tokens_ = tokens;
    const std::string_view rest = tokens->rest();
    char* const copy = bytes_.Room(rest.size() + kTextPadding);
    end_ = std::copy(rest.begin(), rest.end(), copy);
    std::fill_n(end_, kTextPadding, delimiter);
  }

  // Calls scan(run) at the tokenizer's place, and moves that past what was read.
  template <typename Scan>
  size_t Advance(TokenRun run, const Scan& scan) {
    const char* const start = end_ - tokens_->rest().size();
    run.at = start;
    run.end = end_;
    const size_t count = scan(&run);
    tokens_->Skip(run.at - start);
    return count;
  }

 private:
  Tokenizer* tokens_ = nullptr;
  Buffer<char> bytes_;
  char* end_ = nullptr;
};

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_SPARSE_ROWS_H_
