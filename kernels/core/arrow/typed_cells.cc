#include "kernels/core/arrow/typed_cells.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/core/text/rows/block.h"

namespace tfext::arrow {
namespace {

template <typename Out, typename In>
bool Fits(In number) {
  using Limits = std::numeric_limits<Out>;
  if constexpr (std::is_integral_v<In> && std::is_integral_v<Out>) {
    return __int128_t{number} >= Limits::min() && __int128_t{number} <= Limits::max();
  } else if constexpr (std::is_integral_v<Out>) {
    // The upper bound is a power of two, so that it is exact.
    constexpr Out kHalf = Limits::max() / 2 + 1;
    constexpr auto kEnd = static_cast<In>(kHalf) * 2;
    return number >= static_cast<In>(Limits::min()) && number < kEnd &&
           static_cast<In>(static_cast<Out>(number)) == number;
  } else if constexpr (std::is_integral_v<In> && sizeof(In) >= 4 && std::is_same_v<Out, float>) {
    constexpr In kExact = In{1} << Limits::digits;
    return number <= kExact && (std::is_unsigned_v<In> || number >= -kExact);
  } else if constexpr (sizeof(In) > sizeof(Out)) {
    return !(std::abs(number) > Limits::max());
  }
  return true;
}

template <typename Out>
void FillNulls(const Values& values, const CellRange& range, const KnownCells& known,
               std::vector<size_t>* left) {
  if (!known.is_bad.empty() && known.is_bad.back()) {
    return values.ForEachNull(range.first, range.count, [left](size_t i) { left->push_back(i); });
  }
  const auto empty = Load<Out>(known.values.data() + known.values.size() - sizeof(Out));
  values.ForEachNull(range.first, range.count,
                     [empty, out = reinterpret_cast<Out*>(range.out), step = range.step](size_t i) {
                       out[i * step] = empty;
                     });
}

template <typename Out, typename In>
void Cast(const Values& numbers, const CellRange range, std::vector<size_t>* left) {
  const char* const in = numbers.Address(range.first, sizeof(In));
  auto* const out = reinterpret_cast<Out*>(range.out);
  for (size_t i = 0; i < range.count; ++i) {
    const auto number = Load<In>(in + i * sizeof(In));
    if (__builtin_expect(Fits<Out>(number), 1)) {
      out[i * range.step] = static_cast<Out>(number);  // NOLINT(bugprone-signed-char-misuse)
    } else if (numbers.IsValid(range.first + static_cast<int64_t>(i))) {
      left->push_back(i);
    }
  }
}

template <typename Out, typename Index>
void Copy(const Values& dictionary, const CellRange range, const KnownCells& known,
          std::vector<size_t>* left) {
  const char* const in = dictionary.Address(range.first, sizeof(Index));
  const auto* const values = reinterpret_cast<const Out*>(known.values.data());
  // A null's index may be anything.
  const auto index = [in, last = known.values.size() / sizeof(Out) - 1](size_t i) {
    return std::min(static_cast<size_t>(Load<Index>(in + i * sizeof(Index))), last);
  };
  auto* const out = reinterpret_cast<Out*>(range.out);
  for (size_t i = 0; i < range.count; ++i) out[i * range.step] = values[index(i)];
  for (size_t i = 0; !known.is_bad.empty() && i < range.count; ++i) {
    if (known.is_bad[index(i)] && dictionary.IsValid(range.first + static_cast<int64_t>(i))) {
      left->push_back(i);
    }
  }
}

}  // namespace

void CastNumbers(const Values& numbers, const CellRange& range, batch::Type type,
                 const KnownCells& known, std::vector<size_t>* left) {
  const auto cast = [&](auto out) {
    numbers.WithNumberType(
        [&](auto in) { Cast<decltype(out), decltype(in)>(numbers, range, left); });
    FillNulls<decltype(out)>(numbers, range, known, left);
  };
  return type == batch::Type::kUint64 ? cast(uint64_t{}) : text::WithValueType(type, cast);
}

void LookUp(const Values& dictionary, const CellRange& range, size_t size, const KnownCells& known,
            std::vector<size_t>* left) {
  WithSize(size, [&](auto out) {
    dictionary.WithNumberType([&](auto index) {
      if constexpr (std::is_integral_v<decltype(index)>) {
        Copy<decltype(out), decltype(index)>(dictionary, range, known, left);
      }
    });
    FillNulls<decltype(out)>(dictionary, range, known, left);
  });
}

}  // namespace tfext::arrow
