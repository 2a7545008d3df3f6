// Where each record of a file begins. docs/formats.md specifies the stored form.

#ifndef KERNELS_CORE_RECORD_INDEX_INDEX_H_
#define KERNELS_CORE_RECORD_INDEX_INDEX_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"
#include "kernels/core/record/index/members.h"

namespace tfext::record {

// Enough of a file to notice that it was replaced. Unlike a modification time, it survives a copy.
struct FileIdentity {
  uint64_t size = 0;
  uint32_t ends_crc = 0;

  bool operator==(const FileIdentity& other) const {
    return size == other.size && ends_crc == other.ends_crc;
  }
};

Status Identify(const io::File& file, FileIdentity* identity);

struct RecordIndex {
  FileIdentity identity;
  // Each record's start and then the end of the last, in decompressed bytes.
  std::vector<uint64_t> offsets = {0};
  Members members;
  // Of a scan: the first entry that is a damaged stretch and not a record, and what is wrong.
  int64_t first_damaged = -1;
  Status damage;

  int64_t count() const { return static_cast<int64_t>(offsets.size()) - 1; }
};

// Scans the headers. Payloads are not checked.
Status BuildIndex(const io::FileSystem& files, const std::string& path,
                  const io::Progress& progress, RecordIndex* index);

std::string EncodeIndex(const RecordIndex& index);

// Reads our form or DALI's text. Leaves `*index` empty if the bytes are damaged or describe
// another file, and fails only for a newer version.
Status DecodeIndex(std::string_view bytes, const io::File& file, std::optional<RecordIndex>* index);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_INDEX_INDEX_H_
