#ifndef KERNELS_CORE_TEXT_TABLE_SAMPLE_H_
#define KERNELS_CORE_TEXT_TABLE_SAMPLE_H_

#include <string>
#include <vector>

#include "kernels/core/text/input/row_cutter.h"

namespace tfext::text {

// The first rows that are not blank, as one delimiter splits them. What is concluded from them
// holds for the whole file, so a few damaged rows must not decide it.
struct Sample {
  struct Row {
    RowCutter::Row cut;
    std::string text;
    // 0 if its quotes are wrong.
    size_t width;
  };

  std::vector<std::string> cells(size_t row) const;

  // The most frequent width from the row `first` on, and of those the first.
  size_t UsualWidth(size_t first = 0) const;
  bool IsRegular() const;

  // How many rows at the top look like titles: they have one cell with content, or far too few.
  size_t CountTitles() const;

  // Whether a space or a quote follows each delimiter from the row `first` on, as in a table typed
  // by hand.
  bool IsPadded(size_t first) const;

  // Whether the rows below `header` have more cells than it has, and those are empty.
  bool HasTrailingDelimiters(size_t header) const;

  // Whether the rows below `header` start with a name that it lacks, as R's write.table has it: the
  // header and the names are quoted, and the names differ.
  bool HasRowNames(size_t header) const;

  Dialect dialect;
  std::vector<Row> rows;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_SAMPLE_H_
