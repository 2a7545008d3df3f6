// columns.Bool.

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/columns/scalar_reader.h"

namespace tfext::text {

void BoolColumn(Options& options, ColumnSpec* column) {
  column->output.type = batch::Type::kBool;
  ReadScalarsWith(options.OptionalFlag("default"), column, [](std::string_view cell, bool* value) {
    const std::optional<bool> truth = TruthOf(cell);
    *value = truth.value_or(false);
    if (truth) return Status();
    return InvalidArgument(Quoted(cell), " is not true, false, t, f, yes, no, y, n, 1 or 0",
                           "; if it stands for no value, list it in missing=");
  });
}

}  // namespace tfext::text
