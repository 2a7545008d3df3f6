#include "kernels/core/text/table_options.h"

#include <algorithm>

namespace tfext {
namespace {

bool HasFittingOutput(const ColumnSpec& column) {
  const OutputSpec& output = column.output;
  const auto sources = static_cast<int64_t>(column.sources.size());
  const bool fixed = output.layout == Layout::kFixed && output.width == sources &&
                     (output.stacked ? sources > 0 : sources == 1);
  const bool text = output.type == ValueType::kString;
  switch (column.kind) {
    case ColumnKind::kNumber:
      return fixed && !text;
    case ColumnKind::kText:
      return fixed && text;
    case ColumnKind::kHex:
    case ColumnKind::kHashed:
      return fixed && output.type == ValueType::kInt64 && column.num_buckets >= 0;
    case ColumnKind::kKeys:
      return sources == 1 && output.layout == kKeyValuesOutput.layout &&
             output.type == kKeyValuesOutput.type && column.keys.num_buckets >= 0;
    case ColumnKind::kSparse:
      return sources == 1 && output.layout != Layout::kFixed && !text &&
             output.type != ValueType::kUint64 && output.width >= kWidestInBatch;
  }
  return false;
}

}  // namespace

bool TableOptions::AcceptsEmptyRow() const {
  return std::none_of(columns.begin(), columns.end(), [](const ColumnSpec& column) {
    return (column.kind == ColumnKind::kNumber || column.kind == ColumnKind::kHex) &&
           column.fallback.empty();
  });
}

Status TableOptions::Check() const {
  for (const ColumnSpec& column : columns) {
    if (!HasFittingOutput(column))
      return InvalidArgument("a column's output does not fit its kind");
    for (const Source& source : column.sources) {
      if (source.position < (header ? Source::kByName : 0)) {
        return InvalidArgument("a source needs a position, or a name and a header");
      }
    }
  }
  return {};
}

}  // namespace tfext
