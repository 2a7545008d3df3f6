#ifndef KERNELS_CORE_ARROW_SPECS_H_
#define KERNELS_CORE_ARROW_SPECS_H_

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "kernels/core/arrow/values.h"
#include "kernels/core/base/value.h"
#include "kernels/core/text/columns/column.h"

namespace tfext::arrow {

// A table's specs, as they apply to Arrow columns. Safe for concurrent use.
class Specs {
 public:
  struct Spec {
    const text::ColumnSpec* column;
    // Null for a key.
    const Value* options;
    // Positions in sources().
    std::vector<size_t> sources;
    // For each source, 0, or the length of its lists if they are a vector of numbers.
    std::vector<int64_t> lengths;
    // Whether each cell becomes one value of a fixed size, whatever the others hold.
    bool is_cellwise;
    // Whether an Arrow number can simply be cast.
    bool casts;
  };

  // `options` is the option `columns`, and `columns` what was read from it, and then any keys.
  // `lengths` is the option `vector_lengths`. All but that must outlive the specs.
  Specs(const std::vector<text::ColumnSpec>& columns, const Value::List& options,
        const Value& lengths, const text::CellStyle& style, bool checks_utf8);

  const std::vector<Spec>& all() const { return specs_; }
  // The names and positions of the columns to read, each once.
  const Value::List& sources() const { return sources_; }
  bool checks_utf8() const { return checks_utf8_; }

  // A reader for the `index`th spec, of these values when they are rendered as text. A spec's
  // delimiters, time format and decimal mark describe strings, and no other values.
  std::unique_ptr<text::ColumnReader> NewReader(size_t index, const Values& values) const;

 private:
  enum Variant { kOfLists, kOfPairs, kOfTimes, kVariants };

  const text::ColumnSpec& VariantOf(size_t index, Variant variant) const;

  std::vector<Spec> specs_;
  Value::List sources_;
  text::CellStyle style_;
  text::NumberStyle plain_numbers_;
  bool checks_utf8_;

  // Made when they are first needed, since one may hold a large vocabulary.
  mutable std::mutex mutex_;
  mutable std::vector<std::array<std::unique_ptr<text::ColumnSpec>, kVariants>> variants_;
};

// The lengths that the option `vector_lengths` gives for the `index`th spec, as Spec has them.
std::vector<int64_t> VectorLengths(const Value& option, size_t index, size_t sources);

// How many values a row has of sources with such lengths.
int64_t WidthOf(const std::vector<int64_t>& lengths);

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_SPECS_H_
