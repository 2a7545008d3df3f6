#include "kernels/core/record/framing/record_reader.h"

#include <utility>

#include "kernels/core/base/saved_numbers.h"
#include "kernels/core/record/framing/framing.h"

namespace tfext::record {

Status RecordReader::Open(const io::FileSystem& files, const std::string& path,
                          io::Progress progress) {
  return input_.Open(files, path, StartsWithRecord, std::move(progress));
}

Step RecordReader::Next(std::string_view* payload, Status* fault) {
  if (ended_) return Step::kEnd;
  const bool has_header = input_.Ensure(kRecordHeaderSize);
  if (!has_header && input_.available() == 0 && input_.status().ok()) return Step::kEnd;
  last_offset_ = input_.offset();
  ++count_;
  if (!has_header) {
    *fault = CutShort(
        Cat("its header needs ", kRecordHeaderSize, " bytes, ", input_.available(), " left"));
    return Step::kFault;
  }
  const std::optional<uint64_t> length = CheckedLength(input_.data());
  if (!length || *length > kMaxRecordBytes) {
    *fault = PassDamagedHeader();
    return Step::kFault;
  }
  const size_t size = *length + kRecordOverhead;
  if (!(payload == nullptr ? input_.Skip(size) : input_.Ensure(size))) {
    const uint64_t left = input_.offset() + input_.available() - last_offset_ - kRecordHeaderSize;
    *fault = CutShort(Cat(*length, " bytes declared, and 4 of checksum, ", left, " left"));
    return Step::kFault;
  }
  if (payload == nullptr) return Step::kItem;
  *payload = {input_.data() + kRecordHeaderSize, *length};
  input_.Consume(size);
  if (PayloadIsIntact(*payload)) return Step::kItem;
  *fault = DataLoss(LastPlace(), " is damaged: its payload fails the checksum; 1 record lost");
  return Step::kFault;
}

std::optional<size_t> RecordReader::PeekSize(uint64_t offset) const {
  if (ended_ || input_.compression() != io::Compression::kNone || input_.is_stream() ||
      io::IsUrl(input_.path())) {
    return std::nullopt;
  }
  char header[kRecordHeaderSize];
  size_t got = 0;
  const io::File& file = input_.file();
  if (!file.ReadAt(offset, sizeof header, header, &got).ok() || got < sizeof header) {
    return std::nullopt;
  }
  const std::optional<uint64_t> length = CheckedLength(header);
  if (!length || *length > kMaxRecordBytes || offset + *length + kRecordOverhead > file.size()) {
    return std::nullopt;
  }
  return *length + kRecordOverhead;
}

void RecordReader::PassRecords(int64_t records, uint64_t offset, size_t size) {
  count_ += records;
  last_offset_ = offset;
  // This fails only if reading had failed before, which the next call reports.
  input_.Skip(offset + size - input_.offset());
}

Status RecordReader::CutShort(const std::string& sizes) {
  ended_ = true;
  input_.Consume(input_.available());
  if (!input_.status().ok()) return input_.status().Within(LastPlace(), " cannot be read: ");
  return DataLoss(LastPlace(), " is cut short: ", sizes);
}

Status RecordReader::PassDamagedHeader() {
  // Knowing the length is safer than searching: a payload may itself contain records.
  if (const std::optional<uint64_t> length = RepairedLength(input_.data())) {
    input_.Skip(*length + kRecordOverhead);
    return DataLoss(LastPlace(), " is damaged: its length fails the checksum; 1 record lost");
  }
  const std::optional<uint64_t> too_long = CheckedLength(input_.data());
  const std::string problem =
      too_long ? Cat("its length is ", *too_long, ", and the limit is ", kMaxRecordBytes)
               : "its length fails the checksum";
  bool found = false;
  do {
    input_.Consume(1);
    ended_ = input_.AbandonsSearch(last_offset_);
    found = input_.Ensure(kRecordHeaderSize);
  } while (found &&
           (Load<uint64_t>(input_.data()) > kMaxRecordBytes || !CheckedLength(input_.data())));
  if (!found) input_.Consume(input_.available());
  if (ended_)
    return DataLoss(LastPlace(), " is damaged: ", problem, "; ", input_.status().message());
  if (!found && last_offset_ == 0 && !too_long) {
    return DataLoss(input_.path(), ": not a TFRecord file: no record starts at byte 0 or in the ",
                    input_.offset(), " bytes from there");
  }
  return DataLoss(LastPlace(), " is damaged: ", problem, "; ", input_.offset() - last_offset_,
                  found ? " bytes lost" : " bytes lost, to the end");
}

void RecordReader::Save(std::string* state) const {
  input_.Save(state);
  Append(count_, state);
  Append<uint8_t>(ended_ ? 1 : 0, state);
}

Status RecordReader::Restore(Cursor* state) {
  TFEXT_RETURN_IF_ERROR(input_.Restore(state));
  count_ = ReadCount(state);
  ended_ = state->Read<uint8_t>() != 0;
  return {};
}

bool IsRecordFile(const io::FileSystem& files, const std::string& path) {
  io::InputStream input;
  return input.Open(files, path, StartsWithRecord).ok() && input.Ensure(kRecordHeaderSize) &&
         StartsWithRecord(input.view());
}

}  // namespace tfext::record
