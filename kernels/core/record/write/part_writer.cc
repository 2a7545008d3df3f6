#include "kernels/core/record/write/part_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include "kernels/core/record/framing/framing.h"
#include "kernels/core/record/index/index_store.h"

namespace tfext::record {

namespace {
constexpr size_t kBufferBytes = size_t{1} << 20U;
}

class PartWriter::Deflater {
 public:
  Deflater() : output_(kBufferBytes, '\0') {
    constexpr int kGzipFraming = 16;
    constexpr int kMemoryLevel = 8;
    ready_ = deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kGzipFraming,
                          kMemoryLevel, Z_DEFAULT_STRATEGY) == Z_OK;
  }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  // `bytes` is under 4 GiB: a buffer and one record.
  Status Write(std::string_view bytes, bool last, io::OutputFile* file) {
    if (!ready_) return {Code::kResourceExhausted, "no memory to compress"};
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = static_cast<uInt>(output_.size());
      if (deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR) {
        return FailedPrecondition("the gzip stream is already finished");
      }
      TFEXT_RETURN_IF_ERROR(file->Write({output_.data(), output_.size() - stream_.avail_out}));
    } while (stream_.avail_out == 0);
    return {};
  }

 private:
  z_stream stream_{};
  std::string output_;
  bool ready_;
};

PartWriter::PartWriter() = default;
PartWriter::~PartWriter() = default;

Status PartWriter::Open(const std::string& path, bool gzip) {
  path_ = path;
  if (gzip) deflater_ = std::make_unique<Deflater>();
  return file_.Open(path);
}

Status PartWriter::Add(const std::vector<FeatureValue>& features, uint64_t max_bytes, bool* added) {
  const uint64_t size = encoder_.Measure(features);
  if (size > kMaxRecordBytes) {
    return InvalidArgument("it needs ", size, " bytes, and a record holds less than 2 GiB");
  }
  const uint64_t end = index_.offsets.back() + size + kRecordOverhead;
  *added = records() == 0 || end <= max_bytes;
  if (!*added) return {};
  const size_t start = buffer_.size();
  // Reserved first, so that running out of memory cannot leave half a record.
  buffer_.reserve(start + size + kRecordOverhead);
  index_.offsets.push_back(end);
  buffer_.resize(start + size + kRecordOverhead);
  char* const header = &buffer_[start];
  char* const payload = header + kRecordHeaderSize;
  Store(size, header);
  Store(MaskedCrc({header, sizeof size}), header + sizeof size);
  encoder_.Write(features, payload);
  Store(MaskedCrc({payload, size}), payload + size);
  return {};
}

bool PartWriter::wants_flush() const { return buffer_.size() >= kBufferBytes; }

Status PartWriter::WriteBuffer(bool last) {
  Status status = deflater_ ? deflater_->Write(buffer_, last, &file_) : file_.Write(buffer_);
  buffer_.clear();
  return status;
}

Status PartWriter::Finish() {
  TFEXT_RETURN_IF_ERROR(WriteBuffer(true));
  TFEXT_RETURN_IF_ERROR(file_.Commit());
  std::unique_ptr<io::File> written;
  TFEXT_RETURN_IF_ERROR(io::LocalFileSystem().Open(path_, &written));
  TFEXT_RETURN_IF_ERROR(Identify(*written, &index_.identity));
  return WriteIndex(IndexPathBeside(path_), index_);
}

}  // namespace tfext::record
