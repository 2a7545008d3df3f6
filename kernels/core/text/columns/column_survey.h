#ifndef KERNELS_CORE_TEXT_COLUMNS_COLUMN_SURVEY_H_
#define KERNELS_CORE_TEXT_COLUMNS_COLUMN_SURVEY_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "kernels/core/base/value.h"
#include "kernels/core/text/columns/list_literal.h"
#include "kernels/core/text/columns/number_cells.h"
#include "kernels/core/text/columns/word_counts.h"

namespace tfext::text {

// What describe_table finds out about one column. A kind is judged by the code that the specs
// read cells with, so the spec for that kind takes every cell seen.
class ColumnSurvey {
 public:
  // With a `list_delimiter`, every cell is a list, and with `may_have_pairs` an item may be
  // key:weight. Words are counted within `max_bytes`, or not at
  // all if that is 0.
  ColumnSurvey(NumberStyle style, std::optional<char> list_delimiter, bool may_have_pairs,
               size_t max_bytes);

  void Add(std::string_view cell);

  // The fields of tfe.ColumnSummary, as a dict. An integer's `min` and `max` are its digits, since
  // they may need all 64 bits.
  Value Summary() const;
  const WordCounts& words() const { return is_list() ? items_ : cells_; }

 private:
  // The sums are taken around the first value, so that a large mean costs no digits. A long double
  // holds any 64-bit integer.
  struct Moments {
    void Add(long double value);

    // Whether every cell so far was of this kind.
    bool fits = true;
    int64_t count = 0;
    long double min = 0;
    long double max = 0;
    long double origin = 0;
    long double sum = 0;
    long double squares = 0;
  };

  bool is_list() const { return has_list_ && fits_list_; }
  void AddNumber(std::string_view cell);
  void AddItems(std::string_view items, char delimiter);

  const NumberStyle style_;
  const std::optional<char> list_delimiter_;
  const bool counts_words_;
  ListLiteral literal_;
  // Until the last cell it is open which of the two is wanted.
  WordCounts cells_;
  WordCounts items_;
  int64_t count_ = 0;
  int64_t missing_ = 0;
  Moments numbers_;
  Moments truths_;
  Moments times_;
  bool has_fractions_ = false;
  // Whether every cell so far could be a list, and whether one certainly was.
  bool fits_list_ = true;
  bool has_list_ = false;
  bool has_pairs_;
  bool has_integer_items_ = true;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_COLUMN_SURVEY_H_
