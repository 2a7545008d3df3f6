#ifndef KERNELS_CORE_TEXT_COLUMNS_WORD_COUNTS_H_
#define KERNELS_CORE_TEXT_COLUMNS_WORD_COUNTS_H_

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/text/scan/word_table.h"

namespace tfext::text {

// Counts words in bounded memory. When that is used up it forgets the rarer half, as lossy counting
// does (Manku and Motwani, 2002). So a count is never too high, and too low by at most error().
class WordCounts {
 public:
  explicit WordCounts(size_t max_bytes) : max_bytes_(max_bytes) {}

  void Add(std::string_view word);

  int64_t error() const { return error_; }
  // By falling count, and then in the order of their bytes. Valid until the next Add().
  std::vector<std::pair<std::string_view, int64_t>> MostFrequent(int64_t min_count,
                                                                 size_t max_size) const;

 private:
  struct Count {
    int64_t seen;
    // How often the word may have come before it was last forgotten.
    int64_t missed;
  };

  void ForgetRareWords();

  size_t max_bytes_;
  WordTable words_;
  std::vector<Count> counts_;
  int64_t error_ = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_COLUMNS_WORD_COUNTS_H_
