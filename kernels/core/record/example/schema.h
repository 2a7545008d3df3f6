#ifndef KERNELS_CORE_RECORD_EXAMPLE_SCHEMA_H_
#define KERNELS_CORE_RECORD_EXAMPLE_SCHEMA_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/batch/output_spec.h"
#include "kernels/core/record/example/dtype.h"
#include "kernels/core/record/example/example.h"

namespace tfext::record {

using batch::kAnySize;

enum class Encoding { kAuto, kTensor, kList, kRaw };

const char* EncodingName(Encoding encoding);
std::optional<Encoding> EncodingByName(std::string_view name);

// How a field with a varying dimension is put into a batch.
enum class Packing {
  // The values, and row splits for each dimension up to the last varying one.
  kRagged,
  kPadded,
  // The same, and each record's true shape.
  kPaddedWithShapes,
  // Dense without padding, for a record on its own.
  kExact,
};

struct FieldSpec {
  // The name of the output, and the key in the record.
  std::string name;
  std::string key;
  const DType* dtype = nullptr;
  std::vector<int64_t> shape;
  Encoding encoding = Encoding::kAuto;
  // Where to look. If unset: the features, then the feature lists.
  std::optional<Section> section;
  // A serialized TensorProto, or empty.
  std::string default_value;

  Packing packing = Packing::kRagged;
  // If not empty, the size to pad each dimension to, or kAnySize for the largest in the batch.
  std::vector<int64_t> pad_shape;
  int64_t pad_multiple = 1;
  // The bytes of one number, or the string. Empty for zeros.
  std::string pad_value;
  // Whether a value that is larger than `pad_shape` is cut to it.
  bool truncates = false;

  // The number of dimensions up to the last varying one; 0 for a fixed shape.
  size_t ragged_rank() const { return batch::RaggedRank(shape); }
};

using Schema = std::vector<FieldSpec>;

// Checks what the parser relies on, since a stored graph can hold any attributes.
Status CheckSchema(const Schema& schema);

// "[None, 2]".
std::string ShapeText(const int64_t* dims, size_t rank);
inline std::string ShapeText(const std::vector<int64_t>& dims) {
  return ShapeText(dims.data(), dims.size());
}

// The schema as a Python dict, for pasting into a program.
std::string PythonSource(const Schema& schema);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_SCHEMA_H_
