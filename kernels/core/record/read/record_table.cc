#include "kernels/core/record/read/record_table.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "kernels/core/io/remote.h"
#include "kernels/core/record/framing/framing.h"
#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/record/index/index_store.h"

namespace tfext::record {
namespace {

Status Stale(const std::string& place) {
  return FailedPrecondition(place, " is not what the index describes: the index is stale. Run",
                            " `tensorflow-ext index` on the file, and make the dataset anew");
}

Status CheckPlain(const io::File& file, const std::string& path) {
  std::string head;
  TFEXT_RETURN_IF_ERROR(file.ReadString(0, kRecordHeaderSize, &head));
  const io::Compression compression = io::SniffCompression(head);
  // Less than a header is a cut file of either kind, which reading reports.
  if (compression == io::Compression::kNone || head.size() < kRecordHeaderSize ||
      StartsWithRecord(head)) {
    return {};
  }
  return FailedPrecondition(path,
                            ": to be read by position, records need uncompressed files or the",
                            " gzip that write_records makes, and this is ",
                            io::CompressionName(compression), " in one piece; write it anew");
}

}  // namespace

Status RecordFiles::ExplainUnopened(size_t file, Status status) const {
  if (status.code() != Code::kNotFound || counts[file] == kUnknownCount) return status;
  return DataLoss(paths[file], ": the file is missing; ", counts[file], " records lost");
}

Status RecordFiles::WrongCount(size_t file, int64_t found) const {
  const int64_t listed = counts[file];
  return DataLoss(paths[file], found < listed ? ": the file ends early" : ": the file is too long",
                  ": its manifest or index lists ", listed, " records, and it has ", found);
}

Status CheckSeekable(const io::FileSystem& files, const std::string& path,
                     const io::Progress& progress) {
  std::unique_ptr<io::File> file;
  TFEXT_RETURN_IF_ERROR(files.Open(path, &file));
  Status plain = CheckPlain(*file, path);
  if (plain.code() != Code::kFailedPrecondition) return plain;
  FoundIndex found;
  TFEXT_RETURN_IF_ERROR(FindIndex(files, path, "", &found));
  if (found.index && !found.index->members.empty()) return {};
  Members members;
  TFEXT_RETURN_IF_ERROR(ScanMembers(*file, progress, &members));
  return members.empty() ? plain : Status();
}

Status RecordTable::LoadIndex(size_t file, const io::Progress& progress) {
  const std::string& path = files_.paths[file];
  RecordIndex& index = indexes_[file];
  const int64_t listed = files_.counts[file];
  Status status = FindOrBuildIndex(*files_.files, path, files_.index_paths[file], progress,
                                   files_.reporter, &index);
  // An index of version 1 lists no members, even if the file has small ones.
  if (status.ok() && index.members.empty() && index.offsets.back() != index.identity.size) {
    std::unique_ptr<io::File> opened;
    status = files_.files->Open(path, &opened);
    if (status.ok()) status = ScanMembers(*opened, progress, &index.members);
  }
  status = files_.ExplainUnopened(file, std::move(status));
  if (status.code() == Code::kDataLoss) {
    index = {};
    index.first_damaged = 0;
    index.damage = std::move(status);
  } else if (!status.ok()) {
    return status;
  }
  // Damage can add an entry, which then reports itself. More intact records are another file.
  if (listed != kUnknownCount && index.count() > listed && index.damage.ok()) {
    return files_.WrongCount(file, index.count());
  }
  return {};
}

Status RecordTable::Load(const io::Progress& progress, const Workers& workers) {
  const std::lock_guard lock(mutex_);
  if (loaded_) return {};
  const size_t files = files_.paths.size();
  indexes_.assign(files, {});
  std::vector<Status> results(files);
  std::atomic<bool> failed{false};
  ParallelFor(workers, files, [&](size_t i) {
    if (!failed) results[i] = LoadIndex(i, progress);
    if (!results[i].ok()) failed = true;
  });
  starts_ = {0};
  for (size_t i = 0; i < files; ++i) {
    TFEXT_RETURN_IF_ERROR(results[i]);
    starts_.push_back(starts_.back() + std::max(indexes_[i].count(), files_.counts[i]));
  }
  slots_ = std::vector<Slot>(files);
  loaded_ = true;
  return {};
}

uint64_t RecordTable::OffsetOf(const Location& location) const {
  const RecordIndex& index = indexes_[location.file];
  return index.offsets[std::min(location.record, index.count())];
}

int64_t RecordTable::FirstFrom(size_t file, uint64_t offset) const {
  const std::vector<uint64_t>& offsets = indexes_[file].offsets;
  const auto found = std::lower_bound(offsets.begin(), offsets.end() - 1, offset);
  return found == offsets.end() - 1 ? CountOf(file) : found - offsets.begin();
}

RecordTable::Location RecordTable::Locate(int64_t position) const {
  const size_t file =
      std::upper_bound(starts_.begin(), starts_.end(), position) - starts_.begin() - 1;
  return {file, position - starts_[file]};
}

std::string RecordTable::Place(const Location& location) const {
  return RecordPlace(files_.paths[location.file], location.record, OffsetOf(location));
}

Status RecordTable::CheckNumbering(const Location& location) const {
  for (size_t file = 0; file <= location.file; ++file) {
    const RecordIndex& index = indexes_[file];
    const int64_t listed = files_.counts[file];
    if (index.damage.ok() || index.count() == listed) continue;
    // A listed count keeps later files in their places.
    if (file < location.file ? index.count() > listed : location.record >= index.first_damaged) {
      return index.damage.Within("positions are uncertain after this damage: ");
    }
  }
  return {};
}

size_t RecordTable::StoredSize(const Location& location) const {
  const RecordIndex& index = indexes_[location.file];
  if (location.record >= index.count()) return 0;
  const uint64_t size = index.offsets[location.record + 1] - index.offsets[location.record];
  // The header is enough to refuse a longer stretch. No index can claim more than the file has.
  const uint64_t most = index.members.empty() ? index.identity.size : index.members.back().plain;
  return size > std::min(kMaxRecordBytes + kRecordOverhead, most) ? kRecordHeaderSize : size;
}

std::optional<Extent> RecordTable::ExtentOf(const Location& location) const {
  const RecordIndex& index = indexes_[location.file];
  const size_t size = StoredSize(location);
  if (size < kRecordOverhead || location.record == index.first_damaged) return std::nullopt;
  return Extent{location.file, index.offsets[location.record], size};
}

Status RecordTable::OpenFile(size_t file, std::shared_ptr<io::File>* opened) {
  Slot& slot = slots_[file];
  const std::lock_guard lock(slot.mutex);
  *opened = slot.file.lock();
  if (*opened != nullptr) return {};
  const std::string& path = files_.paths[file];
  std::unique_ptr<io::File> fresh;
  TFEXT_RETURN_IF_ERROR(files_.ExplainUnopened(file, files_.files->Open(path, &fresh)));
  const RecordIndex& index = indexes_[file];
  if (!index.members.empty()) {
    fresh = Inflated(std::move(fresh), &index.members);
  } else if (!slot.is_checked && !(io::IsRemote(path) && index.offsets.back() == fresh->size())) {
    // The size tells as much, where looking costs a request.
    TFEXT_RETURN_IF_ERROR(CheckPlain(*fresh, path));
  }
  slot.is_checked = true;
  slot.file = *opened = std::move(fresh);
  if (io::IsRemote(path)) {
    slot.remote = *opened;
  } else {
    keeper_.Keep(*opened);
  }
  return {};
}

Status RecordTable::Read(const Location& location, char* buffer, std::string_view* payload) {
  const RecordIndex& index = indexes_[location.file];
  if (location.record >= index.count()) {
    const Status cause =
        index.damage.ok() ? files_.WrongCount(location.file, index.count()) : index.damage;
    return DataLoss(cause.message(), "; so record ", location.record, " is lost");
  }
  std::shared_ptr<io::File> file;
  TFEXT_RETURN_IF_ERROR(OpenFile(location.file, &file));
  if (location.record == index.first_damaged) return index.damage;
  const size_t size = StoredSize(location);
  size_t got = 0;
  const Status status = file->ReadAt(index.offsets[location.record], size, buffer, &got);
  if (status.code() == Code::kDataLoss) {
    return DataLoss(Place(location), " cannot be read: ", status.message(), "; 1 record lost");
  }
  TFEXT_RETURN_IF_ERROR(status);
  if (got < std::max(size, kRecordHeaderSize)) {
    return DataLoss(Place(location), " is cut short: ", got, " bytes left; 1 record lost");
  }
  return Check(location, buffer, payload);
}

Status RecordTable::ReadRun(const Location& first, int64_t count, char* buffer) {
  size_t size = 0;
  for (Location location = first; location.record < first.record + count; ++location.record) {
    const std::optional<Extent> extent = ExtentOf(location);
    if (!extent) return DataLoss("a record is known to be bad");
    size += extent->size;
  }
  std::shared_ptr<io::File> file;
  TFEXT_RETURN_IF_ERROR(OpenFile(first.file, &file));
  size_t got = 0;
  TFEXT_RETURN_IF_ERROR(file->ReadAt(OffsetOf(first), size, buffer, &got));
  return got == size ? Status() : DataLoss("the file is cut short");
}

Status RecordTable::Check(const Location& location, const char* bytes,
                          std::string_view* payload) const {
  const RecordIndex& index = indexes_[location.file];
  const size_t size = StoredSize(location);
  const std::optional<uint64_t> length = CheckedLength(bytes);
  if (!length) {
    return DataLoss(Place(location), " is damaged: its length fails the checksum; ", size,
                    " bytes lost");
  }
  if (size < kRecordOverhead || *length != size - kRecordOverhead) {
    // The scan of a damaged file is fresh, so there this is one more damaged stretch.
    if (index.damage.ok()) return Stale(Place(location));
    return DataLoss(Place(location), " is cut short: ", *length, " bytes declared, ",
                    size - kRecordHeaderSize, " left");
  }
  *payload = {bytes + kRecordHeaderSize, *length};
  if (PayloadIsIntact(*payload)) return {};
  return DataLoss(Place(location), " is damaged: its payload fails the checksum; 1 record lost");
}

}  // namespace tfext::record
