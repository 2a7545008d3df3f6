#include "kernels/core/record/write/part_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/core/record/framing/framing.h"
#include "kernels/core/record/index/index_store.h"

namespace tfext::record {

namespace {
constexpr size_t kBufferBytes = size_t{1} << 20U;
constexpr size_t kLargestWrittenBehind = 16 * kBufferBytes;
}  // namespace

class PartWriter::Deflater {
 public:
  Deflater() : output_(2 * kMaxMemberBytes, '\0') {
    constexpr int kGzipFraming = 16;
    constexpr int kMemoryLevel = 8;
    ready_ = deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + kGzipFraming,
                          kMemoryLevel, Z_DEFAULT_STRATEGY) == Z_OK;
  }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  // Compresses at most kMaxMemberBytes. The result is valid until the next call.
  Status Compress(std::string_view bytes, std::string_view* member) {
    if (!ready_) return {Code::kResourceExhausted, "no memory to compress"};
    deflateReset(&stream_);
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
    stream_.avail_out = static_cast<uInt>(output_.size());
    if (deflate(&stream_, Z_FINISH) != Z_STREAM_END) return FailedPrecondition("cannot compress");
    *member = {output_.data(), output_.size() - stream_.avail_out};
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
  if (gzip) {
    deflater_ = std::make_unique<Deflater>();
    index_.members.resize(1);
  }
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
  // Memory is taken first, so that running out of it cannot leave half a record.
  const size_t used = used_ + size + kRecordOverhead;
  if (used > buffer_.size()) buffer_.resize(used + std::min<size_t>(used, kBufferBytes / 16));
  index_.offsets.push_back(end);
  char* const header = &buffer_[std::exchange(used_, used)];
  char* const payload = header + kRecordHeaderSize;
  Store(size, header);
  Store(MaskedCrc({header, sizeof size}), header + sizeof size);
  encoder_.Write(features, payload);
  Store(MaskedCrc({payload, size}), payload + size);
  return {};
}

bool PartWriter::wants_flush() const { return used_ >= kBufferBytes; }

Status PartWriter::WriteBuffer(bool last) {
  if (deflater_) return WriteMembers(last);
  if (writing_.valid()) TFEXT_RETURN_IF_ERROR(writing_.get());
  const size_t size = std::exchange(used_, 0);
  // A huge record is not worth a second buffer.
  if (last || size > kLargestWrittenBehind) return file_.Write({buffer_.data(), size});
  buffer_.swap(full_);
  writing_ = std::async(std::launch::async | std::launch::deferred,
                        [this, size] { return file_.Write({full_.data(), size}); });
  return {};
}

Status PartWriter::WriteMembers(bool last) {
  // Reading a record inflates its whole member, and deflate looks back this far at most.
  constexpr uint64_t kUsualMember = uint64_t{32} << 10U;
  Members& members = index_.members;
  const std::vector<uint64_t>& ends = index_.offsets;
  std::string_view rest(buffer_.data(), used_);
  // Even an empty file has a member, or it would not be gzip.
  while (rest.size() >= kUsualMember || (last && (!rest.empty() || members.size() == 1))) {
    const MemberStart start = members.back();
    const uint64_t end =
        *std::lower_bound(ends.begin(), ends.end() - 1, start.plain + kUsualMember);
    const uint64_t size = std::min(end - start.plain, kMaxMemberBytes);
    std::string_view member;
    TFEXT_RETURN_IF_ERROR(deflater_->Compress(rest.substr(0, size), &member));
    TFEXT_RETURN_IF_ERROR(file_.Write(member));
    members.push_back({start.stored + member.size(), start.plain + size});
    rest.remove_prefix(size);
  }
  std::memmove(buffer_.data(), rest.data(), rest.size());
  used_ = rest.size();
  return {};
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
