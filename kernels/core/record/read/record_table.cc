#include "kernels/core/record/read/record_table.h"

#include <algorithm>
#include <utility>

#include "kernels/core/record/framing/framing.h"
#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/record/index/index_store.h"

namespace tfext::record {
namespace {

Status Stale(const std::string& place) {
  return FailedPrecondition(place, " is not what the index describes: the index is stale. Run",
                            " `tensorflow-ext index` on the file, and make the dataset anew");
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

Status CheckSeekable(const io::File& file, const std::string& path) {
  std::string head;
  TFEXT_RETURN_IF_ERROR(file.ReadString(0, kRecordHeaderSize, &head));
  const io::Compression compression = io::SniffCompression(head);
  // Less than a header is a cut file of either kind, which reading reports.
  if (compression == io::Compression::kNone || head.size() < kRecordHeaderSize ||
      StartsWithRecord(head)) {
    return {};
  }
  return FailedPrecondition(path, ": shuffle=True and gather need uncompressed files, and this is ",
                            io::CompressionName(compression),
                            "; decompress it, or use Dataset.shuffle with a buffer");
}

Status RecordTable::Load(const io::Progress& progress) {
  const std::lock_guard lock(mutex_);
  if (loaded_) return {};
  const size_t files = files_.paths.size();
  indexes_.assign(files, {});
  starts_ = {0};
  for (size_t i = 0; i < files; ++i) {
    RecordIndex& index = indexes_[i];
    const int64_t listed = files_.counts[i];
    Status status = FindOrBuildIndex(*files_.files, files_.paths[i], files_.index_paths[i],
                                     progress, files_.reporter, &index);
    status = files_.ExplainUnopened(i, std::move(status));
    if (status.code() == Code::kDataLoss) {
      index = {};
      index.first_damaged = 0;
      index.damage = status;
    } else if (!status.ok()) {
      return status;
    }
    // Damage can add an entry, which then reports itself. More intact records are another file.
    if (listed != kUnknownCount && index.count() > listed && index.damage.ok()) {
      return files_.WrongCount(i, index.count());
    }
    starts_.push_back(starts_.back() + std::max(index.count(), listed));
  }
  open_files_.resize(files);
  checked_.resize(files);
  loaded_ = true;
  return {};
}

RecordTable::Location RecordTable::Locate(int64_t position) const {
  const size_t file =
      std::upper_bound(starts_.begin(), starts_.end(), position) - starts_.begin() - 1;
  return {file, position - starts_[file]};
}

std::string RecordTable::Place(const Location& location) const {
  const RecordIndex& index = indexes_[location.file];
  return RecordPlace(files_.paths[location.file], location.record,
                     index.offsets[std::min(location.record, index.count())]);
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
  return size > std::min(kMaxRecordBytes + kRecordOverhead, index.identity.size) ? kRecordHeaderSize
                                                                                 : size;
}

std::optional<Extent> RecordTable::ExtentOf(const Location& location) const {
  const RecordIndex& index = indexes_[location.file];
  const size_t size = StoredSize(location);
  if (size < kRecordOverhead || location.record == index.first_damaged) return std::nullopt;
  return Extent{location.file, index.offsets[location.record], size};
}

Status RecordTable::OpenFile(size_t file, std::shared_ptr<io::File>* opened) {
  const std::lock_guard lock(mutex_);
  *opened = open_files_[file].lock();
  if (*opened != nullptr) return {};
  const std::string& path = files_.paths[file];
  std::unique_ptr<io::File> fresh;
  TFEXT_RETURN_IF_ERROR(files_.ExplainUnopened(file, files_.files->Open(path, &fresh)));
  if (!checked_[file]) TFEXT_RETURN_IF_ERROR(CheckSeekable(*fresh, path));
  checked_[file] = true;
  open_files_[file] = *opened = std::move(fresh);
  keeper_.Keep(*opened);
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
  TFEXT_RETURN_IF_ERROR(file->ReadAt(index.offsets[location.record], size, buffer, &got));
  if (got < std::max(size, kRecordHeaderSize)) {
    return DataLoss(Place(location), " is cut short: ", got, " bytes left; 1 record lost");
  }
  const std::optional<uint64_t> length = CheckedLength(buffer);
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
  *payload = {buffer + kRecordHeaderSize, *length};
  if (PayloadIsIntact(*payload)) return {};
  return DataLoss(Place(location), " is damaged: its payload fails the checksum; 1 record lost");
}

}  // namespace tfext::record
