// Reads a record whose place is known, and sends its large arrays straight to their outputs.

#ifndef KERNELS_CORE_RECORD_PARSE_RECORD_LOADER_H_
#define KERNELS_CORE_RECORD_PARSE_RECORD_LOADER_H_

#include <cstdint>
#include <vector>

#include "kernels/core/io/file.h"
#include "kernels/core/record/parse/entry_pattern.h"

namespace tfext::record {

// A record with its framing.
struct Extent {
  size_t file;
  uint64_t offset;
  size_t size;
};

// Where the values of entries that fit a kPlain pattern go, one row after another.
struct Landing {
  // For a smaller array, a system call of its own costs more than a copy.
  static constexpr size_t kSmallest = size_t{16} << 10U;

  char* Row(size_t row) const { return rows + row * pattern->value_bytes(); }

  size_t column;
  const EntryPattern* pattern;
  char* rows;
};

// Reads an extent into `buffer`, and checks its length and both checksums. The values for
// landings[i] go to its `row` instead, and gaps[i] becomes the place in `buffer` that they leave
// unwritten. A failure is not explained: the caller reads that record again in the ordinary way.
bool LoadRecord(const io::File& file, const Extent& extent, const std::vector<Landing>& landings,
                size_t row, char* buffer, const char** gaps);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_PARSE_RECORD_LOADER_H_
