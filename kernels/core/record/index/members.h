// A gzip file of small members, in which any record can be reached by inflating a few of them.

#ifndef KERNELS_CORE_RECORD_INDEX_MEMBERS_H_
#define KERNELS_CORE_RECORD_INDEX_MEMBERS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::record {

// A member holds at most this much, as in bgzip's files.
constexpr uint64_t kMaxMemberBytes = uint64_t{64} << 10U;

struct MemberStart {
  uint64_t stored = 0;
  uint64_t plain = 0;
};

// Each member's start and then the end of the last. Empty for a file of another kind.
using Members = std::vector<MemberStart>;

// Lists the members up to the end or to any damage, if the file is gzip and all are small.
Status ScanMembers(const io::File& file, const io::Progress& progress, Members* members);

bool ArePlausible(const Members& members, uint64_t file_size);

// The decompressed bytes as a file. Damage fails the reads that touch its member, with kDataLoss.
// `members` must outlive the result.
std::unique_ptr<io::File> Inflated(std::unique_ptr<io::File> file, const Members* members);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_INDEX_MEMBERS_H_
