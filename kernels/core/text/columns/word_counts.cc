#include "kernels/core/text/columns/word_counts.h"

#include <algorithm>

#include "kernels/core/base/fingerprint.h"

namespace tfext::text {

void WordCounts::Add(std::string_view word) {
  const size_t number = words_.Add(word, Fingerprint(word));
  if (number < counts_.size()) {
    ++counts_[number].seen;
    return;
  }
  counts_.push_back({1, error_});
  while (!counts_.empty() && words_.bytes() + counts_.size() * sizeof(Count) > max_bytes_) {
    ForgetRareWords();
  }
}

void WordCounts::ForgetRareWords() {
  std::vector<int64_t> bounds;
  bounds.reserve(counts_.size());
  for (const Count& count : counts_) bounds.push_back(count.seen + count.missed);
  const auto median = bounds.begin() + static_cast<ptrdiff_t>(bounds.size() / 2);
  std::nth_element(bounds.begin(), median, bounds.end());
  error_ = *median;
  WordTable kept;
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i].seen + counts_[i].missed <= error_) continue;
    counts_[kept.Add(words_[i], Fingerprint(words_[i]))] = counts_[i];
  }
  counts_.resize(kept.size());
  words_ = std::move(kept);
}

std::vector<std::pair<std::string_view, int64_t>> WordCounts::MostFrequent(int64_t min_count,
                                                                           size_t max_size) const {
  std::vector<std::pair<std::string_view, int64_t>> words;
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i].seen >= min_count) words.emplace_back(words_[i], counts_[i].seen);
  }
  const auto end = words.begin() + static_cast<ptrdiff_t>(std::min(max_size, words.size()));
  std::partial_sort(words.begin(), end, words.end(), [](const auto& one, const auto& other) {
    return one.second != other.second ? one.second > other.second : one.first < other.first;
  });
  words.erase(end, words.end());
  return words;
}

}  // namespace tfext::text
