#include "kernels/core/engine/subset.h"

#include <cmath>

#include "kernels/core/base/fingerprint.h"
#include "kernels/core/io/file.h"

namespace tfext::engine {
namespace {

// NaN for what is no number.
double NumberOf(const Value& value) {
  if (const auto* whole = value.As<int64_t>()) return static_cast<double>(*whole);
  const auto* real = value.As<double>();
  return real != nullptr ? *real : NAN;
}

// Hashes once more, because columns.Hashed has the fingerprint itself, and buckets must say nothing
// about subsets.
double Draw(uint64_t first, uint64_t second) {
  char bytes[16];
  Store(first, bytes);
  Store(second, bytes + 8);
  return static_cast<double>(Fingerprint({bytes, sizeof bytes}) >> 11U) * 0x1p-53;
}

}  // namespace

Subset::Subset(Options& options) {
  const Value& given = options.Get("subset");
  if (given.is_none()) return;
  const auto* pair = given.As<Value::List>();
  if (pair == nullptr || pair->size() != 2) {
    options.FailType("subset", "a pair of fractions such as (0, 0.8)", given);
    return;
  }
  begin_ = NumberOf((*pair)[0]);
  end_ = NumberOf((*pair)[1]);
  if (0 <= begin_ && begin_ <= end_ && end_ <= 1) return;
  options.Fail("subset must be (start, end) with 0 <= start <= end <= 1, got ", given.Repr());
}

double Subset::DrawOfKey(std::string_view key) { return Draw(Fingerprint(key), UINT64_MAX); }

double Subset::DrawOfRow(uint64_t file, uint64_t row) { return Draw(file, row); }

uint64_t Subset::FileKey(const std::string& path) { return Fingerprint(io::BaseName(path)); }

std::string Subset::Description() const {
  return is_whole() ? "" : Cat(" subset ", Value(begin_).Repr(), " ", Value(end_).Repr());
}

}  // namespace tfext::engine
