#include "kernels/core/text/input/text_range.h"

#include <algorithm>
#include <utility>

namespace tfext::text {
namespace {

constexpr uint64_t kLookBack = 1024;

bool IsCellEdge(int byte, const Dialect& dialect) {
  return byte < 0 || byte == '\n' || byte == '\r' || byte == ' ' || byte == '\t' ||
         static_cast<char>(byte) == dialect.delimiter;
}

// Part of a file, some of which is in memory.
class Slice final : public io::File {
 public:
  Slice(const io::File& file, uint64_t begin, uint64_t end, uint64_t held_at, std::string_view held)
      : file_(file), begin_(begin), end_(end), held_at_(held_at), held_(held) {}

  uint64_t size() const override { return end_ - begin_; }

  Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
    const uint64_t at = std::min(begin_ + offset, end_);
    size = std::min<uint64_t>(size, end_ - at);
    const size_t held = at - held_at_ < held_.size() ? held_.copy(buffer, size, at - held_at_) : 0;
    *got = 0;
    Status status =
        held < size ? file_.ReadAt(at + held, size - held, buffer + held, got) : Status();
    *got += held;
    return status;
  }

 private:
  const io::File& file_;
  uint64_t begin_;
  uint64_t end_;
  uint64_t held_at_;
  std::string_view held_;
};

class OneSlice final : public io::FileSystem {
 public:
  explicit OneSlice(Slice slice) : slice_(std::move(slice)) {}

  Status Open(const std::string&, std::unique_ptr<io::File>* file) const override {
    *file = std::make_unique<Slice>(slice_);
    return {};
  }
  io::PathKind Kind(const std::string&) const override { return io::PathKind::kFile; }
  Status Glob(const std::string&, std::vector<std::string>*) const override { return {}; }
  Status List(const std::string&, std::vector<std::string>*) const override { return {}; }

 private:
  Slice slice_;
};

// Line ends whose last byte is in [begin, end).
int64_t CountLineEnds(const io::File& file, uint64_t begin, uint64_t end) {
  std::string text;
  // A failure costs only the right number in a message about something else.
  static_cast<void>(file.ReadString(begin, end - begin + 1, &text));
  int64_t count = 0;
  for (size_t i = 0, size = std::min<size_t>(text.size(), end - begin); i < size; ++i) {
    count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n') ? 1 : 0;
  }
  return count;
}

}  // namespace

void TextRange::Fetch(uint64_t begin, uint64_t end) {
  constexpr uint64_t kUsualRow = 2048;
  fetched_at_ = begin - std::min(begin, kLookBack + 1);
  status_ = file_.ReadString(fetched_at_, end - fetched_at_ + kUsualRow + kShortReach, &fetched_);
}

std::string_view TextRange::From(uint64_t at) {
  if (at - fetched_at_ < fetched_.size()) {
    return std::string_view(fetched_).substr(at - fetched_at_);
  }
  if (at >= file_.size() || !status_.ok()) return {};
  if (at - other_at_ >= other_.size()) {
    constexpr size_t kStep = size_t{64} << 10U;
    other_at_ = at - std::min(at, kLookBack + 1);
    status_ = file_.ReadString(other_at_, kStep, &other_);
  }
  return std::string_view(other_).substr(std::min<size_t>(at - other_at_, other_.size()));
}

int TextRange::ByteAt(uint64_t at) {
  const std::string_view text = From(at);
  return text.empty() ? kEnd : static_cast<uint8_t>(text[0]);
}

uint64_t TextRange::Find(std::string_view bytes, uint64_t from, uint64_t limit) {
  while (from < limit) {
    const std::string_view text = From(from).substr(0, limit - from);
    if (text.empty()) break;
    const size_t found = bytes.size() == 1 ? text.find(bytes[0]) : text.find_first_of(bytes);
    if (found != std::string_view::npos) return from + found;
    from += text.size();
  }
  return limit;
}

// Within a quoted cell, quotes come in pairs. So it opens and closes with an odd run of them.
uint64_t TextRange::FindClosingQuote(uint64_t at, const Dialect& dialect, char quote,
                                     uint64_t reach) {
  for (uint64_t run = 0; (run = Find({&quote, 1}, at, at + reach)) < at + reach;) {
    for (at = run + 1; ByteAt(at) == static_cast<uint8_t>(quote);) ++at;
    if ((at - run) % 2 == 1) return IsCellEdge(ByteAt(at), dialect) ? at : 0;
  }
  return 0;
}

bool TextRange::MayFollowOpeningQuote(uint64_t at, const Dialect& dialect, char quote) {
  size_t run = 0;
  for (const uint64_t first = at - std::min(at, kLookBack); at > first; --at) {
    const int byte = ByteAt(at - 1);
    if (byte == static_cast<uint8_t>(quote)) {
      ++run;
    } else if (std::exchange(run, 0) % 2 == 1) {
      // A byte-order mark may precede the first cell.
      return IsCellEdge(byte, dialect) || at <= 3;
    }
  }
  return true;
}

uint64_t TextRange::FindRowStart(uint64_t from, uint64_t limit, const Dialect& dialect,
                                 uint64_t reach) {
  for (uint64_t at = from - 1; (at = Find("\r\n", at, limit) + 1) < limit;) {
    if (ByteAt(at - 1) == '\r' && ByteAt(at) == '\n') continue;
    if (!dialect.quote) return at;
    const uint64_t closed = FindClosingQuote(at, dialect, *dialect.quote, reach);
    if (closed == 0 || !MayFollowOpeningQuote(at, dialect, *dialect.quote)) return at;
    // The line ends before that quote are as doubtful as this one.
    at = closed;
  }
  return limit;
}

std::unique_ptr<io::FileSystem> TextRange::AsFiles(uint64_t begin, uint64_t end) const {
  return std::make_unique<OneSlice>(Slice(file_, begin, end, fetched_at_, fetched_));
}

int64_t LineNumbers::At(const io::File& file, uint64_t offset) {
  constexpr uint64_t kStep = uint64_t{256} << 10U;
  const std::lock_guard lock(mutex_);
  for (size_t i = known_.size(); i <= offset / kStep; ++i) {
    known_.push_back(known_.back() + CountLineEnds(file, (i - 1) * kStep, i * kStep));
  }
  return known_[offset / kStep] + CountLineEnds(file, offset - offset % kStep, offset);
}

}  // namespace tfext::text
