// columns.Number and columns.Hex.

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/columns/rounding_watch.h"

namespace tfext::text {
namespace {

// A vector scan reads the usual cells, and leaves the others to ReadCell().
template <typename T, bool kIsHex>
class NumberReader final : public ColumnReader {
 public:
  NumberReader(const CellStyle& style, std::optional<T> fallback,
               std::shared_ptr<RoundingWatch> rounding)
      : style_(style), fallback_(fallback), rounding_(std::move(rounding)) {
    scans_ = style.vectors != kNoVectors && (kIsHex || style.numbers.is_plain());
    // A word for a missing value may look like a number, such as -999.
    const char* const digits = kIsHex ? "0123456789abcdefABCDEF" : "0123456789-.";
    for (const std::string& word : style.numbers.missing) {
      scans_ &= word.empty() || word.find_first_not_of(digits) != std::string::npos;
    }
  }

  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    const auto rows = scans_ && !kIsHex ? tile.RowsOf(positions, style_.vectors) : std::nullopt;
    if (!rows) return ReadByColumns(tile, positions, column);
    const size_t width = positions.size();
    const size_t count = rows->cells();
    const T* const fallback = fallback_ ? &*fallback_ : nullptr;
    column->values.Room((count + kSpareValues) * sizeof(T));
    T* const values = column->ExtendValues<T>(count);
    uint32_t* const missed = missed_.Room(count);
    const size_t misses = ScanCells(*rows, fallback, values, missed, style_.vectors);
    std::for_each_n(missed, misses, [&](size_t i) {
      const Status status = ReadCell(rows->Cell(i), fallback, values + i);
      if (status.ok()) return;
      tile.Reject(i / width, positions[i % width], status);
      values[i] = 0;
    });
    if constexpr (std::is_same_v<T, float>) rounding_->Check(*rows, values, style_);
  }

 private:
  void ReadByColumns(Tile& tile, const std::vector<size_t>& positions, Column* column) {
    const size_t slots = tile.slots();
    const size_t step = positions.size();
    const T* const fallback = fallback_ ? &*fallback_ : nullptr;
    T* out = column->ExtendValues<T>(slots * step);
    T* const values = values_.Room(slots + kSpareValues);
    for (const size_t position : positions) {
      const CellRun cells = tile.Cells(position);
      const auto read = [&](size_t slot) {
        const Status status = ReadCell(cells[slot], fallback, values + slot);
        if (status.ok()) return;
        tile.Reject(slot, position, status);
        values[slot] = 0;
      };
      if (scans_) {
        uint32_t* const missed = missed_.Room(slots);
        std::for_each_n(missed, Scan(cells, fallback, values, missed), read);
      } else {
        for (size_t slot = 0; slot < slots; ++slot) read(slot);
      }
      if constexpr (std::is_same_v<T, float>) rounding_->Check({cells}, values, style_);
      if (step == 1) {
        std::memcpy(out, values, slots * sizeof(T));
      } else {
        for (size_t slot = 0; slot < slots; ++slot) {
          std::memcpy(out + slot * step, values + slot, sizeof(T));
        }
      }
      ++out;
    }
  }

  size_t Scan(const CellRun& cells, const T* fallback, T* values, uint32_t* missed) const {
    if constexpr (kIsHex) {
      return ScanHexCells(cells, fallback, values, missed);
    } else {
      return ScanCells({cells}, fallback, values, missed, style_.vectors);
    }
  }

  Status ReadCell(std::string_view cell, const T* fallback, T* value) const {
    if constexpr (kIsHex) {
      return ReadHexCell(cell, style_.numbers, fallback, value);
    } else {
      return ReadNumberCell(cell, style_.numbers, fallback, value);
    }
  }

  const CellStyle style_;
  const std::optional<T> fallback_;
  const std::shared_ptr<RoundingWatch> rounding_;
  bool scans_;
  Buffer<T> values_;
  Buffer<uint32_t> missed_;
};

// The option `default` is the bytes of a T, or empty.
template <typename T, bool kIsHex = false>
void ReadAs(Options& options, ColumnSpec* column) {
  const std::string bytes = options.Text("default");
  std::optional<T> fallback;
  if (bytes.size() == sizeof(T)) fallback = Load<T>(bytes.data());
  column->needs_value = !fallback;
  const auto rounding = std::make_shared<RoundingWatch>(column->output.name);
  column->new_reader = [fallback, rounding](const CellStyle& style) {
    return std::make_unique<NumberReader<T, kIsHex>>(style, fallback, rounding);
  };
}

}  // namespace

void NumberColumn(Options& options, ColumnSpec* column) {
  using batch::Type;
  const Type type =
      batch::ReadType(options, "dtype",
                      {Type::kInt32, Type::kInt64, Type::kFloat32, Type::kFloat64, Type::kUint64});
  column->output.type = type;
  if (type == Type::kUint64) return ReadAs<uint64_t>(options, column);
  WithValueType(type, [&](auto zero) { ReadAs<decltype(zero)>(options, column); });
}

void HexColumn(Options& options, ColumnSpec* column) {
  column->output.type = batch::Type::kInt64;
  ReadAs<uint64_t, /*kIsHex=*/true>(options, column);
}

}  // namespace tfext::text
