#include "kernels/core/batch/output_spec.h"

#include <algorithm>

namespace tfext::batch {
namespace {

Value ShapeValue(const Shape& shape) {
  Value::List sizes;
  for (const int64_t size : shape) sizes.push_back(size == kAnySize ? Value() : Value(size));
  return sizes;
}

// Ragged pairs whose rows all have one length are two dense arrays, with no row splits.
bool IsDensePairs(const OutputSpec& output) {
  return output.layout == Layout::kRaggedPairs && RaggedRank(output.shape) == 0;
}

Value::List TensorsOf(const OutputSpec& output, const Shape& batch) {
  Value::List tensors;
  const auto add = [&tensors](Type type, const Shape& shape) {
    tensors.emplace_back(Value::List{std::string(NameOf(type)), ShapeValue(shape)});
  };
  Shape shape = output.shape;
  if (output.layout == Layout::kDense || output.layout == Layout::kScattered ||
      IsDensePairs(output)) {
    shape.insert(shape.begin(), batch.begin(), batch.end());
    if (IsDensePairs(output)) add(Type::kInt64, shape);
    add(output.type, shape);
    return tensors;
  }
  if (output.layout == Layout::kSparse) {
    add(Type::kInt64, {kAnySize, 2});
    add(output.type, {kAnySize});
    add(Type::kInt64, {2});
    return tensors;
  }
  if (output.layout == Layout::kRaggedPairs) add(Type::kInt64, {kAnySize});
  const size_t levels = RaggedRank(shape);
  shape.erase(shape.begin(), shape.begin() + static_cast<ptrdiff_t>(levels) - 1);
  add(output.type, shape);
  int64_t rows = batch.empty() ? 1 : batch[0];
  for (size_t level = 0; level < levels; ++level) {
    add(Type::kInt64, {rows == kAnySize || rows == INT64_MAX ? kAnySize : rows + 1});
    const int64_t size = output.shape[level];
    if (rows == kAnySize || size == kAnySize || __builtin_mul_overflow(rows, size, &rows)) {
      rows = kAnySize;
    }
  }
  return tensors;
}

}  // namespace

Value Describe(const OutputSpec& output, const Shape& batch) {
  constexpr const char* kLayouts[] = {"dense",         "dense",  "sparse",
                                      "sparse_values", "ragged", "ragged_pairs"};
  return Value::Dict{
      {"name", output.name},
      {"layout", IsDensePairs(output) ? "dense_pairs" : kLayouts[static_cast<int>(output.layout)]},
      {"shape", ShapeValue(output.shape)},
      {"tensors", TensorsOf(output, batch)}};
}

size_t RaggedRank(const Shape& shape) {
  return shape.rend() - std::find(shape.rbegin(), shape.rend(), kAnySize);
}

int64_t CountElements(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

}  // namespace tfext::batch
