// Reading a plain text file from somewhere in its middle.

#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_RANGE_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_RANGE_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/io/file.h"
#include "kernels/core/text/input/row_cutter.h"

namespace tfext::text {

// A file of which one range has been fetched in a single read. The rest is read when it is needed.
class TextRange {
 public:
  // A quoted cell is taken to have a quote within this many bytes after each of its line ends: the
  // second if the first rows of the file have quoted cells.
  static constexpr uint64_t kShortReach = uint64_t{16} << 10U;
  static constexpr uint64_t kLongReach = uint64_t{4} << 20U;

  // `file` must outlive the range.
  explicit TextRange(const io::File* file) : file_(*file) {}

  // Fetches [begin, end), and what FindRowStart() usually needs around it.
  void Fetch(uint64_t begin, uint64_t end);

  // The first place in [from, limit) where a row is certain to start, or else `limit`. Whether a
  // place counts depends only on the bytes around it, so the readers of two neighbouring ranges
  // agree on where they meet. `from` is not 0.
  uint64_t FindRowStart(uint64_t from, uint64_t limit, const Dialect& dialect, uint64_t reach);

  // Has [begin, end) as its one file, under any name. The range must outlive that file.
  std::unique_ptr<io::FileSystem> AsFiles(uint64_t begin, uint64_t end) const;

  // The first failure to read.
  const Status& status() const { return status_; }

 private:
  static constexpr int kEnd = -1;

  // Some bytes from there on. Empty at the end.
  std::string_view From(uint64_t at);
  int ByteAt(uint64_t at);
  // The first of these bytes in [from, limit), or else `limit`.
  uint64_t Find(std::string_view bytes, uint64_t from, uint64_t limit);
  // The place behind a quote that could close a cell which is open at `at`, or else 0.
  uint64_t FindClosingQuote(uint64_t at, const Dialect& dialect, char quote, uint64_t reach);
  bool MayFollowOpeningQuote(uint64_t at, const Dialect& dialect, char quote);

  const io::File& file_;
  uint64_t fetched_at_ = 0;
  std::string fetched_;
  uint64_t other_at_ = 0;
  std::string other_;
  Status status_;
};

// Finds the numbers of lines in one file by counting from its start, which only a message needs.
// Safe for concurrent use.
class LineNumbers {
 public:
  // Of the line that starts at that byte, counting from 1.
  int64_t At(const io::File& file, uint64_t offset);

 private:
  std::mutex mutex_;
  // At each multiple of a fixed step.
  std::vector<int64_t> known_ = {1};
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_RANGE_H_
