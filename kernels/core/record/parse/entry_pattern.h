#ifndef KERNELS_CORE_RECORD_PARSE_ENTRY_PATTERN_H_
#define KERNELS_CORE_RECORD_PARSE_ENTRY_PATTERN_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/record/example/values.h"

namespace tfext::record {

// A map entry of an Example that was parsed and checked, and that ends in its values. Its head
// holds the key, the type, the shape and every length. So an entry of the same size with the same
// head would parse alike, and need not be parsed.
struct EntryPattern {
  // Reads only as much of `entry` as the head has.
  bool HeadFits(std::string_view entry) const {
    if (entry.size() != size) return false;
    if (head.size() < 8) return entry.substr(0, head.size()) == head;
    // A head is a few words long, and a call of memcmp would cost more than comparing them.
    const auto differs = [from = entry.data(), known = head.data()](size_t at) {
      return Load<uint64_t>(from + at) ^ Load<uint64_t>(known + at);
    };
    const size_t last = head.size() - 8;
    uint64_t difference = differs(last);
    for (size_t at = 0; at < last; at += 8) difference |= differs(at);
    return difference == 0;
  }

  bool Fits(std::string_view entry) const {
    return HeadFits(entry) &&
           (form == Values::Form::kPlain || CountVarints(entry.substr(head.size())) == count);
  }

  size_t value_bytes() const { return size - head.size(); }

  // Of the whole entry. No entry fits the default.
  size_t size = SIZE_MAX;
  std::string head;
  // kPlain, where any bytes are valid values, or kVarints.
  Values::Form form = Values::Form::kPlain;
  int64_t count = 0;
  std::vector<int64_t> dims;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_ENTRY_PATTERN_H_
