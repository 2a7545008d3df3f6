#ifndef KERNELS_CORE_RECORD_WRITE_PART_WRITER_H_
#define KERNELS_CORE_RECORD_WRITE_PART_WRITER_H_

#include <cstdint>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/io/output_file.h"
#include "kernels/core/record/example/example_encoder.h"
#include "kernels/core/record/index/index.h"

namespace tfext::record {

// Writes one TFRecord file and its index. The file appears at Finish(); destroying the writer
// before that leaves nothing. Only Flush() and Finish() wait for the disk. A failure to write
// may show only at the next of those.
class PartWriter {
 public:
  PartWriter();
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter();

  Status Open(const std::string& path, bool gzip);

  // Buffers a record, unless that would take a file that has one past `max_bytes`, counted before
  // compression. On failure, nothing has changed.
  Status Add(const std::vector<FeatureValue>& features, uint64_t max_bytes, bool* added);

  bool wants_flush() const;
  Status Flush() { return WriteBuffer(false); }
  Status Finish();

  int64_t records() const { return index_.count(); }
  // After Finish(): the size of the file.
  uint64_t stored_bytes() const { return index_.identity.size; }

 private:
  class Deflater;

  Status WriteBuffer(bool last);
  Status WriteMembers(bool last);

  std::string path_;
  io::OutputFile file_;
  std::unique_ptr<Deflater> deflater_;
  ExampleEncoder encoder_;
  RecordIndex index_;
  // Only the first `used_` bytes count, so that no byte is cleared for each record.
  std::string buffer_;
  size_t used_ = 0;
  // The buffer before, which another thread writes to the file. That comes last, and ends first.
  std::string full_;
  std::future<Status> writing_;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_WRITE_PART_WRITER_H_
