#include "kernels/core/io/input_stream.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "kernels/core/base/crc32c.h"

namespace tfext::io {
namespace {

// Small enough to stay in a core's cache between the read and the parse.
constexpr size_t kLocalChunk = size_t{128} << 10U;
// A request to an object store costs far more than a system call.
constexpr size_t kRemoteChunk = size_t{8} << 20U;
constexpr size_t kHeadSize = 256;
constexpr uint64_t kEndSize = 4096;
// Beside the size of the head in a saved state, if SaveEnd()'s bytes follow. Old states lack them.
constexpr uint64_t kHasEnd = uint64_t{1} << 32U;

Status CrcBefore(const File& file, uint64_t end, uint32_t* crc) {
  std::string bytes;
  const uint64_t size = std::min(end, kEndSize);
  Status status = file.ReadString(end - size, size, &bytes);
  *crc = Crc32c(bytes);
  return status;
}

size_t ChunkFor(const std::string& path) { return IsUrl(path) ? kRemoteChunk : kLocalChunk; }

}  // namespace

Status InputStream::Open(const FileSystem& files, const std::string& path, PlainTest is_plain,
                         Progress progress) {
  path_ = path;
  progress_ = std::move(progress);
  TFEXT_RETURN_IF_ERROR(files.Open(path, &file_));
  TFEXT_RETURN_IF_ERROR(ReadHead());
  // If the end cannot be read, that is reported when reading gets there.
  if (!is_stream()) static_cast<void>(CrcBefore(*file_, file_->size(), &end_crc_));
  if (is_plain == nullptr || !is_plain(head_)) compression_ = SniffCompression(head_);
  decompressor_ = Decompressor::For(compression_);
  return {};
}

Status InputStream::ReadHead() {
  if (!is_stream()) return file_->ReadString(0, kHeadSize, &head_);
  constexpr size_t kMagicSize = 4;
  char bytes[kMagicSize];
  for (size_t got = 1; got > 0 && head_.size() < kMagicSize; head_.append(bytes, got)) {
    TFEXT_RETURN_IF_ERROR(ReadStream(bytes, kMagicSize - head_.size(), &got));
  }
  return {};
}

Status InputStream::ReadStream(char* buffer, size_t size, size_t* got) {
  // In short steps, so that cancelling is noticed.
  constexpr int64_t kStepMs = 20;
  while (true) {
    if (progress_) TFEXT_RETURN_IF_ERROR(progress_(stored_offset_));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
    if (file_->AwaitBytes(static_cast<int>(std::clamp<int64_t>(left.count(), 0, kStepMs)))) {
      // A FIFO looks ended while it has no writer. If another opens it before we read, there is
      // nothing to read after all, and the wait goes on.
      Status status = file_->ReadAt(0, size, buffer, got);
      if (status.error_number() != EAGAIN) return status;
    }
    timed_out_ = left.count() <= kStepMs;
    if (timed_out_) return {};
  }
}

bool InputStream::Await(size_t size, Clock::time_point deadline) {
  deadline_ = deadline;
  Ensure(size);
  deadline_ = Clock::time_point::max();
  return !std::exchange(timed_out_, false);
}

bool InputStream::Refill(size_t size) {
  while (available() < size && !ended_ && !timed_out_) {
    if (TakeChunk()) continue;
    if (end_ == capacity_) MakeRoom(size);
    Produce();
  }
  return available() >= size;
}

bool InputStream::TakeChunk() {
  constexpr uint64_t kSmallestRest = 4 * ChunkReader::kChunkSize;
  if (workers_ == nullptr || workers_->count < 2 || decompressor_ != nullptr) return false;
  const size_t held = available();
  // After a seek or a large item, what was read ahead no longer fits.
  if (held > ChunkReader::kHeadroom || (chunks_ && chunks_->offset() != stored_offset_)) {
    chunks_fit_ = false;
    chunks_.reset();
  }
  if (!chunks_fit_) return false;
  if (chunks_ == nullptr) {
    if (IsUrl(path_) || stored_offset_ + kSmallestRest > file_->size()) return false;
    chunks_ = std::make_unique<ChunkReader>(*file_, stored_offset_, *workers_,
                                            new_study_ ? new_study_() : nullptr);
  }
  if (progress_ && !progress_(stored_offset_).ok()) return false;
  ChunkReader::Chunk chunk = chunks_->Take();
  if (chunk.buffer == nullptr) return false;

  const size_t begin = ChunkReader::kHeadroom - held;
  if (held > 0) std::memcpy(chunk.buffer.get() + begin, data(), held);
  buffer_offset_ = offset() - begin;  // It may wrap around, and offset() then wraps back.
  buffer_.swap(chunk.buffer);
  notes_.swap(chunk.notes);
  if (capacity_ == ChunkReader::kBufferSize) chunks_->Recycle(std::move(chunk));
  begin_ = begin;
  capacity_ = end_ = ChunkReader::kBufferSize;
  stored_offset_ += ChunkReader::kChunkSize;
  constexpr int kItemsAhead = 16;
  next_item_ = 0;
  for (int i = 0; i < kItemsAhead; ++i) PrefetchAhead(0);
  return true;
}

void InputStream::MakeRoom(size_t size) {
  notes_.reset();
  const size_t held = available();
  // Doubling what is held bounds both the memory and the copying by the bytes that have arrived.
  size_t capacity = std::max({capacity_, ChunkFor(path_), 2 * held});
  // Room for a few large items saves moving the front of each.
  if (held >= size / 4) capacity = std::max(capacity, std::min(4 * size, 16 * kLocalChunk));
  if (capacity > capacity_) {
    std::unique_ptr<char[]> larger(new char[capacity]);
    if (held > 0) std::memcpy(larger.get(), data(), held);
    buffer_ = std::move(larger);
    capacity_ = capacity;
  } else {
    std::memmove(buffer_.get(), data(), held);
  }
  buffer_offset_ += begin_;
  begin_ = 0;
  end_ = held;
}

void InputStream::Produce() {
  size_t got = 0;
  char* const room = buffer_.get() + end_;
  status_ = decompressor_ != nullptr ? TakeDecompressed(room, capacity_ - end_, &got)
                                     : ReadStored(room, capacity_ - end_, &got);
  end_ += got;
  ended_ = (got == 0 && !timed_out_) || !status_.ok();
}

Status InputStream::ReadStored(char* buffer, size_t size, size_t* got) {
  if (is_stream()) {
    if (stored_offset_ < head_.size()) {
      *got = head_.copy(buffer, size, stored_offset_);
    } else {
      TFEXT_RETURN_IF_ERROR(ReadStream(buffer, size, got));
    }
    stored_offset_ += *got;
    return {};
  }
  if (progress_) TFEXT_RETURN_IF_ERROR(progress_(stored_offset_));
  Status status = file_->ReadAt(stored_offset_, size, buffer, got);
  stored_offset_ += *got;
  if (status.ok() && *got == 0 && stored_offset_ < file_->size()) {
    return DataLoss("the file shrank from ", file_->size(), " bytes while it was being read");
  }
  return status;
}

Status InputStream::Decompress(char* buffer, size_t size, size_t* got) {
  while (true) {
    TFEXT_RETURN_IF_ERROR(decompressor_->Decode(&stored_rest_, buffer, size, got));
    if (*got > 0) return {};
    if (!stored_rest_.empty()) continue;
    if (stopping_) return {Code::kCancelled, "the file was closed"};
    stored_.resize(ChunkFor(path_));
    size_t stored = 0;
    TFEXT_RETURN_IF_ERROR(ReadStored(stored_.data(), stored_.size(), &stored));
    stored_rest_ = {stored_.data(), stored};
    if (stored > 0) continue;
    if (timed_out_ || decompressor_->at_boundary()) return {};
    return DataLoss("the ", CompressionName(compression_), " data is cut short after ",
                    stored_offset_, " stored bytes");
  }
}

Status InputStream::TakeDecompressed(char* buffer, size_t size, size_t* got) {
  if (may_decompress_ahead_ && ahead_ == nullptr && offset() >= kLocalChunk / 2 &&
      stored_offset_ + kLocalChunk < file_->size() && !IsUrl(path_)) {
    try {
      const auto decompress = [this](auto... arguments) { return Decompress(arguments...); };
      ahead_ = std::make_unique<StreamAhead>(decompress, &stopping_);
    } catch (const std::system_error&) {
      may_decompress_ahead_ = false;
    }
  }
  return ahead_ != nullptr ? ahead_->Read(buffer, size, got) : Decompress(buffer, size, got);
}

bool InputStream::Skip(uint64_t size) {
  const uint64_t target = offset() + size;
  if (decompressor_ == nullptr && size > available() && target <= file_->size() && !ended_) {
    buffer_offset_ = stored_offset_ = target;
    begin_ = end_ = 0;
    notes_.reset();
  }
  while (offset() < target) {
    if (!Ensure(1)) return false;
    Consume(std::min<uint64_t>(available(), target - offset()));
  }
  return true;
}

bool InputStream::AbandonsSearch(uint64_t start) {
  constexpr uint64_t kMaxSearchMiB = 64;
  if (decompressor_ == nullptr || offset() - start <= kMaxSearchMiB << 20U) return false;
  Consume(available());
  ended_ = true;
  status_ = DataLoss("the next ", kMaxSearchMiB, " MiB of ", CompressionName(compression_),
                     " data hold nothing intact, so the rest of the file is not read");
  return true;
}

Status InputStream::Failure(std::string_view place) const {
  return status_.Within(path_, ": cannot read ", place, " at byte ", offset(), " or beyond: ");
}

void InputStream::Save(std::string* state) const {
  Append<uint64_t>(offset(), state);
  Append<uint64_t>(head_.size() | kHasEnd, state);
  Append<uint32_t>(Crc32c(head_), state);
  SaveEnd(state);
}

void InputStream::SaveEnd(std::string* state) const {
  Append<uint64_t>(file_->size(), state);
  Append(end_crc_, state);
}

bool InputStream::HasSavedEnd(Cursor* state) const {
  const auto size = state->Read<uint64_t>();
  const auto saved_crc = state->Read<uint32_t>();
  if (size >= file_->size()) return size == file_->size() && saved_crc == end_crc_;
  uint32_t crc = 0;
  return CrcBefore(*file_, size, &crc).ok() && crc == saved_crc;
}

Status InputStream::Restore(Cursor* state) {
  const auto place = state->Read<uint64_t>();
  // The head may have been shorter then: a capture can grow.
  const auto head_size = state->Read<uint64_t>();
  const std::string_view head = std::string_view(head_).substr(0, head_size & ~kHasEnd);
  const bool same_file =
      Crc32c(head) == state->Read<uint32_t>() && ((head_size & kHasEnd) == 0 || HasSavedEnd(state));
  // The format may have read its file header already.
  if (same_file && place >= offset() && Skip(place - offset())) return {};
  if (!status_.ok() && status_.code() != Code::kDataLoss) return status_;
  return FailedPrecondition(path_, ": the file has changed since the checkpoint was made");
}

}  // namespace tfext::io
