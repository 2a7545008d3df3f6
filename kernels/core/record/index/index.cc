#include "kernels/core/record/index/index.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "kernels/core/record/framing/framing.h"
#include "kernels/core/record/framing/record_reader.h"

namespace tfext::record {
namespace {

constexpr std::string_view kMagic = "TFEXTIDX";
// Version 2 adds gzip members. An index without any is written as version 1.
constexpr uint32_t kVersion = 2;
constexpr uint64_t kEndSize = 4096;

bool IsPlausible(const std::vector<uint64_t>& offsets) {
  const auto is_no_record = [](uint64_t start, uint64_t end) {
    return end < start || end - start < kRecordOverhead ||
           end - start > kMaxRecordBytes + kRecordOverhead;
  };
  return !offsets.empty() && offsets[0] == 0 &&
         std::adjacent_find(offsets.begin(), offsets.end(), is_no_record) == offsets.end();
}

Status DecodeOurs(std::string_view bytes, RecordIndex* index, bool* valid) {
  Cursor cursor(bytes.substr(kMagic.size()));
  const auto version = cursor.Read<uint32_t>();
  if (version > kVersion) {
    return FailedPrecondition("the index has version ", version, ", and this release of",
                              " tensorflow-ext reads version ", kVersion,
                              "; upgrade it, or delete the index");
  }
  index->identity.ends_crc = cursor.Read<uint32_t>();
  index->identity.size = cursor.Read<uint64_t>();
  const auto count = cursor.Read<uint64_t>();
  if (version == 0 || count >= cursor.remaining() / sizeof(uint64_t)) return {};
  index->offsets.resize(count + 1);
  for (uint64_t& offset : index->offsets) offset = cursor.Read<uint64_t>();
  const uint64_t members = version == 1 ? 0 : cursor.Read<uint64_t>();
  if (members > cursor.remaining() / sizeof(MemberStart)) return {};
  index->members.resize(members);
  for (MemberStart& start : index->members)
    start = {cursor.Read<uint64_t>(), cursor.Read<uint64_t>()};
  const uint32_t crc = Crc32c(bytes.substr(0, bytes.size() - cursor.remaining()));
  *valid = cursor.remaining() == sizeof crc && cursor.Read<uint32_t>() == crc;
  return {};
}

// DALI's tfrecord2idx writes a line for each record: its offset and its size with the framing.
bool DecodeDali(std::string_view text, RecordIndex* index) {
  const auto take = [&text](uint64_t* number) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), *number);
    text.remove_prefix(end - text.data());
    return error == std::errc();
  };
  for (uint64_t offset = 0, size = 0; take(&offset);) {
    if (offset != index->offsets.back() || !take(&size)) return false;
    index->offsets.push_back(offset + size);
  }
  return text.empty();
}

// DALI's index does not identify its file, so we compare some entries with the file's headers.
Status AgreesWithHeaders(const RecordIndex& index, const io::File& file, bool* agrees) {
  constexpr int64_t kProbes = 16;
  *agrees = index.offsets.back() == file.size();
  std::string header;
  for (int64_t probe = 0; *agrees && index.count() > 0 && probe < kProbes; ++probe) {
    const int64_t i = (index.count() - 1) * probe / (kProbes - 1);
    TFEXT_RETURN_IF_ERROR(file.ReadString(index.offsets[i], kRecordHeaderSize, &header));
    *agrees =
        header.size() == kRecordHeaderSize &&
        CheckedLength(header.data()) == index.offsets[i + 1] - index.offsets[i] - kRecordOverhead;
  }
  return {};
}

}  // namespace

Status Identify(const io::File& file, FileIdentity* identity) {
  *identity = {file.size(), 0};
  const uint64_t size = std::min(file.size(), kEndSize);
  std::string bytes;
  for (const uint64_t offset : {uint64_t{0}, file.size() - size}) {
    TFEXT_RETURN_IF_ERROR(file.ReadString(offset, size, &bytes));
    identity->ends_crc = Crc32c(bytes, identity->ends_crc);
  }
  return {};
}

Status BuildIndex(const io::FileSystem& files, const std::string& path,
                  const io::Progress& progress, RecordIndex* index) {
  *index = {};
  std::unique_ptr<io::File> file;
  TFEXT_RETURN_IF_ERROR(files.Open(path, &file));
  TFEXT_RETURN_IF_ERROR(Identify(*file, &index->identity));
  RecordReader reader;
  TFEXT_RETURN_IF_ERROR(reader.Open(files, path, progress));
  if (reader.input().compression() == io::Compression::kGzip) {
    TFEXT_RETURN_IF_ERROR(ScanMembers(*file, progress, &index->members));
  }
  Status fault;
  for (Step step; (step = reader.Next(nullptr, &fault)) != Step::kEnd;) {
    if (step == Step::kFault && fault.code() != Code::kDataLoss) return fault;
    if (step == Step::kFault && index->damage.ok()) {
      index->first_damaged = index->count();
      index->damage = fault;
    }
    index->offsets.push_back(reader.input().offset());
  }
  return {};
}

std::string EncodeIndex(const RecordIndex& index) {
  std::string bytes(kMagic);
  Append<uint32_t>(index.members.empty() ? 1 : kVersion, &bytes);
  Append(index.identity.ends_crc, &bytes);
  Append(index.identity.size, &bytes);
  Append<uint64_t>(index.count(), &bytes);
  for (const uint64_t offset : index.offsets) Append(offset, &bytes);
  if (!index.members.empty()) Append<uint64_t>(index.members.size(), &bytes);
  for (const MemberStart& start : index.members) {
    Append(start.stored, &bytes);
    Append(start.plain, &bytes);
  }
  Append(Crc32c(bytes), &bytes);
  return bytes;
}

Status DecodeIndex(std::string_view bytes, const io::File& file,
                   std::optional<RecordIndex>* index) {
  index->reset();
  FileIdentity identity;
  TFEXT_RETURN_IF_ERROR(Identify(file, &identity));
  RecordIndex decoded;
  bool valid = false;
  if (StartsWith(bytes, kMagic)) {
    TFEXT_RETURN_IF_ERROR(DecodeOurs(bytes, &decoded, &valid));
    valid = valid && decoded.identity == identity && IsPlausible(decoded.offsets) &&
            ArePlausible(decoded.members, identity.size);
  } else if (DecodeDali(bytes, &decoded) && IsPlausible(decoded.offsets)) {
    decoded.identity = identity;
    TFEXT_RETURN_IF_ERROR(AgreesWithHeaders(decoded, file, &valid));
  }
  if (valid) *index = std::move(decoded);
  return {};
}

}  // namespace tfext::record
