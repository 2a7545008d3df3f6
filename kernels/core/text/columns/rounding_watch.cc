#include "kernels/core/text/columns/rounding_watch.h"

#include <cmath>
#include <cstring>

#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {
namespace {

constexpr float kExactBelow = 0x1p24F;

// Every float32 cell passes through here, so it looks at four at a time.
bool HasLarge(const float* values, size_t count) {
  using Floats [[gnu::vector_size(16)]] = float;
  using Flags [[gnu::vector_size(16)]] = int32_t;
  Flags large = {};
  size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    Floats four;
    std::memcpy(&four, values + i, sizeof four);
    large |= four * four >= kExactBelow * kExactBelow;
  }
  for (; i < count; ++i) large[0] |= std::abs(values[i]) >= kExactBelow ? 1 : 0;
  return (large[0] | large[1] | large[2] | large[3]) != 0;
}

}  // namespace

void RoundingWatch::Check(const CellRows& cells, const float* values, const CellStyle& style) {
  if (style.reporter == nullptr || has_warned_.load(std::memory_order_relaxed) ||
      !HasLarge(values, cells.cells())) {
    return;
  }
  for (size_t i = 0; i < cells.cells(); ++i) {
    if (!(std::abs(values[i]) >= kExactBelow)) continue;
    const std::string_view cell = Unpadded(cells.Cell(i));
    int64_t number = 0;
    uint64_t huge = 0;
    if (ReadNumberCell<int64_t>(cell, style.numbers, nullptr, &number).ok()) {
      Check(number, style.reporter);
    } else if (ParseNumber(cell, &huge) == NumberError::kNone) {
      Check(static_cast<int64_t>(huge >> 1U | (huge & 1U)), style.reporter);
    }
  }
}

void RoundingWatch::Check(int64_t number, Reporter* reporter) {
  const bool is_exact = static_cast<__int128_t>(static_cast<float>(number)) == number;
  if (is_exact || reporter == nullptr || has_warned_.exchange(true)) return;
  // It names no row, since which thread comes first is a matter of chance.
  reporter->Warn(
      Cat(Quoted(output_), " has integers above 16777216, which float32 rounds, so that",
          R"( different ones become equal; give its Number dtype="int64" or "float64")"));
}

}  // namespace tfext::text
