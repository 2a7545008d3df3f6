#ifndef KERNELS_CORE_TEXT_TABLE_NAME_INDEX_H_
#define KERNELS_CORE_TEXT_TABLE_NAME_INDEX_H_

#include <string>
#include <unordered_map>
#include <vector>

#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/unicode.h"

namespace tfext::text {

// Finds the cells of a header that a name can mean.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names) : names_(names) {
    for (size_t i = 0; i < names.size(); ++i) alike_[Folded(Unpadded(names[i]))].push_back(i);
  }

  // Those that are spelled the same, or else those that differ in case and padding only.
  std::vector<size_t> Find(const std::string& name) const {
    const auto found = alike_.find(Folded(Unpadded(name)));
    if (found == alike_.end()) return {};
    for (const bool padding_counts : {true, false}) {
      std::vector<size_t> same;
      for (const size_t i : found->second) {
        if (padding_counts ? names_[i] == name : Unpadded(names_[i]) == name) same.push_back(i);
      }
      if (!same.empty()) return same;
    }
    return found->second;
  }

 private:
  const std::vector<std::string>& names_;
  std::unordered_map<std::u32string, std::vector<size_t>> alike_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_NAME_INDEX_H_
