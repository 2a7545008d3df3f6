#ifndef KERNELS_CORE_TEXT_SCAN_ROW_SCANNER_H_
#define KERNELS_CORE_TEXT_SCAN_ROW_SCANNER_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "kernels/core/text/scan/buffer.h"
#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/vector_scan.h"

namespace tfext::text {

// Reads the numbers of a whole row with vector instructions, which it needs. It declines
// a short row and anything unusual by returning 0. Its twin, Tokenizer, then reads the row or says
// what is wrong. Outputs need RoomFor(row) places.
class RowScanner {
 public:
  explicit RowScanner(Vectors vectors) : vectors_(vectors) {}

  // A token that is not empty takes, with its delimiter, two bytes or more.
  static size_t RoomFor(std::string_view row) { return row.size() / 2 + 1 + kSpareValues; }

  // Reads "1,2,3", and returns the number of tokens.
  template <typename T>
  size_t ReadList(std::string_view row, char delimiter, T* values) {
    const uint32_t size = Copy(row, delimiter);
    const size_t count =
        size == 0 ? 0 : FindAll(delimiter, text_.data(), 0, size, &starts_[1], vectors_);
    if (count == 0 || count + kSpareValues > RoomFor(row)) return 0;  // Some tokens are empty.
    return Read({text_.data(), &starts_[0], 1, count}, delimiter, values) ? count : 0;
  }

  // Reads "1:2,3:4".
  template <typename T>
  size_t ReadPairs(std::string_view row, char delimiter, char colon, uint64_t* keys, T* values) {
    const uint32_t size = Copy(row, delimiter);
    const size_t count =
        size == 0 ? 0 : FindPairs(colon, delimiter, text_.data(), size, &starts_[1], vectors_) / 2;
    const bool read = count > 0 && Read({text_.data(), &starts_[0], 2, count}, delimiter, keys) &&
                      Read({text_.data(), &starts_[1], 2, count}, delimiter, values);
    return read ? count : 0;
  }

 private:
  // Makes padded text that ends with one delimiter, and returns its size.
  uint32_t Copy(std::string_view row, char delimiter) {
    constexpr size_t kShortest = 24;
    constexpr size_t kLongest = size_t{1} << 30U;
    if (row.size() < kShortest || row.size() > kLongest) return 0;
    row = row.substr(0, row.find_last_not_of(' ') + 1);
    if (!row.empty() && row.back() == delimiter) row.remove_suffix(1);
    char* const copy = text_.Room(row.size() + 1 + kTextPadding);
    std::fill_n(std::copy(row.begin(), row.end(), copy), kTextPadding, delimiter);
    *starts_.Room(row.size() + 2 + kTextPadding) = 0;
    return static_cast<uint32_t>(row.size() + 1);
  }

  template <typename T>
  bool Read(const CellRun& cells, char delimiter, T* values) {
    uint32_t* const missed = missed_.Room(cells.count);
    return std::all_of(
        missed, missed + ScanCells<T>({cells}, nullptr, values, missed, vectors_), [&](size_t i) {
          // Between spaces, a tab is a delimiter too.
          const std::string_view cell = delimiter == ' ' ? cells[i] : Unpadded(cells[i]);
          return ParseNumberQuickly(cell, values + i) == NumberError::kNone;
        });
  }

  Vectors vectors_;
  // These only lend their room.
  Buffer<char> text_;
  Buffer<uint32_t> starts_;
  Buffer<uint32_t> missed_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_SCAN_ROW_SCANNER_H_
