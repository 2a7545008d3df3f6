#include "kernels/core/record/parse/record_loader.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "kernels/core/record/example/wire.h"
#include "kernels/core/record/framing/framing.h"

namespace tfext::record {
namespace {

// Stays in a core's cache between the read and the checksum.
constexpr size_t kChunk = size_t{128} << 10U;
// Usually takes in the small entries before the next large one, and that one's head.
constexpr size_t kLookahead = 1024;

// Goes through a record once. Places count from the start of its header.
class Loader {
 public:
  Loader(const io::File& file, const Extent& extent, char* buffer)
      : file_(file), extent_(extent), buffer_(buffer), end_(extent.size - kRecordFooterSize) {}

  void ReadWhole() { Peek(extent_.size); }

  // Follows the entries for as long as they are laid out as every writer does it.
  void LandEntries(const std::vector<Landing>& landings, size_t row, const char** gaps) {
    size_t at = kRecordHeaderSize;
    const std::optional<size_t> map_size = EnterFirstField(&at, end_);
    const size_t map_end = at + map_size.value_or(0);
    while (const std::optional<size_t> size = EnterFirstField(&at, map_end)) {
      for (size_t i = 0; i < landings.size(); ++i) {
        const EntryPattern& pattern = *landings[i].pattern;
        if (pattern.size != *size) continue;
        const size_t values = at + pattern.head.size();
        if (!Peek(values) || !pattern.HeadFits({buffer_ + at, *size})) continue;
        SumUpTo(values);
        Divert(pattern.value_bytes(), landings[i].Row(row));
        gaps[i] = buffer_ + values;
        break;
      }
      at += *size;
    }
  }

  bool Finish() {
    SumUpTo(end_);
    return Peek(extent_.size) && CheckedLength(buffer_) == extent_.size - kRecordOverhead &&
           Masked(crc_) == Load<uint32_t>(buffer_ + end_);
  }

 private:
  void Read(size_t size, char* out) {
    size_t got = 0;
    ok_ = ok_ && file_.ReadAt(extent_.offset + read_, size, out, &got).ok() && got == size;
    read_ += size;
  }

  // Makes the buffer valid up to `place`, apart from gaps.
  bool Peek(size_t place) {
    if (place > read_) Read(std::min(place + kLookahead, extent_.size) - read_, buffer_ + read_);
    return ok_;
  }

  void SumUpTo(size_t place) {
    while (summed_ < place) {
      const size_t next = std::min(place, summed_ + kChunk);
      if (!Peek(next)) return;
      crc_ = Crc32c({buffer_ + summed_, next - summed_}, crc_);
      summed_ = next;
    }
  }

  // Puts the next bytes to be summed into `out`.
  void Divert(size_t size, char* out) {
    const size_t held = std::min(size, read_ - summed_);
    std::memcpy(out, buffer_ + summed_, held);
    for (size_t done = 0; done < size && ok_;) {
      const size_t step = std::min(size - done, kChunk);
      const size_t from = std::max(done, held);
      if (from < done + step) Read(done + step - from, out + from);
      if (ok_) crc_ = Crc32c({out + done, step}, crc_);
      done += step;
    }
    summed_ += size;
  }

  // If a length-delimited field 1 that ends by `end` is at `*at`, moves into it and gives its size.
  std::optional<size_t> EnterFirstField(size_t* at, size_t end) {
    constexpr size_t kLongestStart = 11;
    const size_t visible = std::min(*at + kLongestStart, end);
    if (*at >= end) return std::nullopt;
    SumUpTo(*at);
    if (!Peek(visible) || buffer_[*at] != '\x0a') return std::nullopt;
    std::string_view rest(buffer_ + *at + 1, visible - *at - 1);
    uint64_t size = 0;
    if (!TakeVarint(&rest, &size) || size > end - (visible - rest.size())) return std::nullopt;
    *at = visible - rest.size();
    return size;
  }

  const io::File& file_;
  const Extent& extent_;
  char* const buffer_;
  // Of the payload.
  const size_t end_;
  size_t read_ = 0;
  size_t summed_ = kRecordHeaderSize;
  uint32_t crc_ = 0;
  bool ok_ = true;
};

}  // namespace

bool LoadRecord(const io::File& file, const Extent& extent, const std::vector<Landing>& landings,
                size_t row, char* buffer, const char** gaps) {
  if (extent.size < kRecordOverhead) return false;
  Loader loader(file, extent, buffer);
  if (landings.empty()) {
    loader.ReadWhole();
  } else {
    loader.LandEntries(landings, row, gaps);
  }
  return loader.Finish();
}

}  // namespace tfext::record
