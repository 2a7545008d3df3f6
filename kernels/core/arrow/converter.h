#ifndef KERNELS_CORE_ARROW_CONVERTER_H_
#define KERNELS_CORE_ARROW_CONVERTER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/core/arrow/decoder.h"
#include "kernels/core/arrow/specs.h"
#include "kernels/core/arrow/typed_cells.h"
#include "kernels/core/arrow/values.h"
#include "kernels/core/base/parallel.h"
#include "kernels/core/text/rows/block.h"

namespace tfext::arrow {

// Turns the rows of one Arrow batch into blocks. Numbers are cast, a dictionary is read once, and
// all else is rendered as text for the spec's own reader, which also words every fault.
class Converter {
 public:
  // Both must outlive the converter.
  Converter(const Specs& specs, const Batch& batch)
      : specs_(specs), rows_(*batch.schema, *batch.array) {}

  // Checks that each spec can read its columns' types, and reads the dictionaries.
  Status Prepare(const Workers& workers);

  // Safe for concurrent use. Every row has a slot, and a bad one's message starts with its column.
  std::shared_ptr<text::Block> Convert(int64_t first, size_t count) const;

 private:
  class Slice;

  const Values& column(const Specs::Spec& spec, size_t source) const {
    return rows_.children()[spec.sources[source]];
  }
  // The values that a cellwise spec reads: a vector's are its items.
  const Values& cells(const Specs::Spec& spec, size_t source) const {
    const Values& values = column(spec, source);
    return spec.lengths[source] > 0 ? values.children()[0] : values;
  }
  Status CheckType(const Specs::Spec& spec, size_t source) const;
  void ReadKnownCells(size_t index, size_t source);

  const Specs& specs_;
  const Values rows_;
  // For each source of each cellwise spec.
  std::vector<std::vector<KnownCells>> known_;
};

}  // namespace tfext::arrow

#endif  // KERNELS_CORE_ARROW_CONVERTER_H_
