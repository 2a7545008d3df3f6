#ifndef KERNELS_CORE_RECORD_FRAMING_RECORD_READER_H_
#define KERNELS_CORE_RECORD_FRAMING_RECORD_READER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext::record {

// "train.tfrecord: record 7 at byte 1024". Records count from 0, as positions do.
inline std::string RecordPlace(const std::string& path, int64_t number, uint64_t offset) {
  return Cat(path, ": record ", number, " at byte ", offset);
}

// Reads a TFRecord file from front to back, whatever its compression.
class RecordReader {
 public:
  Status Open(const io::FileSystem& files, const std::string& path,
              io::Progress progress = nullptr);

  void DecompressAheadOn(const Workers& workers) { input_.DecompressAheadOn(workers); }

  // `*payload` is valid until the next call. If `payload` is null, the record is passed over
  // without checking its payload, and the same places count as records.
  Step Next(std::string_view* payload, Status* fault);

  // The size, with framing, of a record at `offset` whose header is sound and which lies wholly in
  // a local, uncompressed file. The reader does not move.
  std::optional<size_t> PeekSize(uint64_t offset) const;
  // Moves past `records` that were found that way, the last of which is at `offset`.
  void PassRecords(int64_t records, uint64_t offset, size_t size);

  // Records so far, where a damaged stretch counts as one.
  int64_t count() const { return count_; }
  // Names the last record or damaged stretch.
  std::string LastPlace() const { return RecordPlace(input_.path(), count_ - 1, last_offset_); }

  const io::InputStream& input() const { return input_; }

  void Save(std::string* state) const;
  Status Restore(Cursor* state);

 private:
  Status PassDamagedHeader();
  Status CutShort(const std::string& sizes);

  io::InputStream input_;
  int64_t count_ = 0;
  uint64_t last_offset_ = 0;
  bool ended_ = false;
};

// Whether the file, once decompressed, starts with a record.
bool IsRecordFile(const io::FileSystem& files, const std::string& path);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_FRAMING_RECORD_READER_H_
