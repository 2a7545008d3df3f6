#include "kernels/core/record/index/members.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "kernels/core/record/framing/framing.h"

namespace tfext::record {
namespace {

class InflatedFile : public io::File {
 public:
  InflatedFile(std::unique_ptr<io::File> file, const Members& members)
      : file_(std::move(file)), members_(members) {}

  uint64_t size() const override { return members_.back().plain; }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    *got = 0;
    if (offset >= this->size() || size == 0) return {};
    const uint64_t end = offset + std::min<uint64_t>(size, this->size() - offset);
    const MemberStart* const first = MemberOf(offset);
    const MemberStart* const last = MemberOf(end - 1);
    std::string stored;
    TFEXT_RETURN_IF_ERROR(
        file_->ReadString(first->stored, last[1].stored - first->stored, &stored));
    const auto inflater = io::Decompressor::For(io::Compression::kGzip);
    // With a byte to spare, a member that is longer than listed shows.
    const std::unique_ptr<char[]> plain(new char[kMaxMemberBytes + 1]);
    Cursor rest(stored);
    for (const MemberStart* member = first; member <= last; ++member) {
      std::string_view input = rest.Take(member[1].stored - member->stored);
      const uint64_t listed = member[1].plain - member->plain;
      size_t written = 0;
      for (size_t step = 1; !input.empty() && step > 0 && written <= listed; written += step) {
        TFEXT_RETURN_IF_ERROR(
            inflater->Decode(&input, &plain[written], listed + 1 - written, &step));
      }
      if (written != listed || !inflater->at_boundary()) {
        return DataLoss("the gzip member at byte ", member->stored, " is damaged or cut short");
      }
      const uint64_t at = offset + *got;
      const uint64_t count = std::min(end, member[1].plain) - at;
      std::memcpy(buffer + *got, &plain[at - member->plain], count);
      *got += count;
    }
    return {};
  }

 private:
  const MemberStart* MemberOf(uint64_t offset) const {
    const auto precedes = [](uint64_t at, const MemberStart& member) { return at < member.plain; };
    return &*(std::upper_bound(members_.begin(), members_.end(), offset, precedes) - 1);
  }

  const std::unique_ptr<io::File> file_;
  const Members& members_;
};

}  // namespace

Status ScanMembers(const io::File& file, const io::Progress& progress, Members* members) {
  constexpr size_t kLargestRead = size_t{4} << 20U;
  members->clear();
  std::string stored;
  TFEXT_RETURN_IF_ERROR(file.ReadString(0, kRecordHeaderSize, &stored));
  if (io::SniffCompression(stored) != io::Compression::kGzip || StartsWithRecord(stored)) return {};
  const auto inflater = io::Decompressor::For(io::Compression::kGzip);
  std::string plain(kMaxMemberBytes, '\0');
  Members found(1);
  MemberStart at;
  // Most gzip files are one long member, which shows after a short read.
  for (size_t size = 2 * kMaxMemberBytes; at.stored < file.size();
       size = std::min(2 * size, kLargestRead)) {
    if (progress) TFEXT_RETURN_IF_ERROR(progress(at.stored));
    TFEXT_RETURN_IF_ERROR(file.ReadString(at.stored, size, &stored));
    Status status = stored.empty() ? DataLoss("the file has shrunk") : Status();
    for (std::string_view input = stored; status.ok() && !input.empty();) {
      // Padding between members would have to be listed too.
      if (inflater->at_boundary() && input[0] == '\0') return {};
      const size_t offered = input.size();
      size_t written = 0;
      status = inflater->Decode(&input, plain.data(), plain.size(), &written);
      at = {at.stored + offered - input.size(), at.plain + written};
      if (at.plain - found.back().plain > kMaxMemberBytes) return {};
      if (status.ok() && inflater->at_boundary()) found.push_back(at);
    }
    if (status.code() == Code::kDataLoss) break;
    TFEXT_RETURN_IF_ERROR(status);
  }
  // If not even the first is whole, nothing says that the others are small.
  if (found.size() > 1) *members = std::move(found);
  return {};
}

bool ArePlausible(const Members& members, uint64_t file_size) {
  const auto is_no_member = [](const MemberStart& start, const MemberStart& end) {
    return end.stored <= start.stored || end.plain < start.plain ||
           end.plain - start.plain > kMaxMemberBytes;
  };
  return members.empty() ||
         (members[0].stored == 0 && members[0].plain == 0 && members.back().stored <= file_size &&
          std::adjacent_find(members.begin(), members.end(), is_no_member) == members.end());
}

std::unique_ptr<io::File> Inflated(std::unique_ptr<io::File> file, const Members* members) {
  return std::make_unique<InflatedFile>(std::move(file), *members);
}

}  // namespace tfext::record
