#ifndef KERNELS_CORE_RECORD_EXAMPLE_ENCODER_H_
#define KERNELS_CORE_RECORD_EXAMPLE_ENCODER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/record/dtype.h"

namespace tfext {

// One array to store. The views must stay valid while it is encoded.
struct FeatureValue {
  std::string_view key;
  const DType* dtype = nullptr;
  // A serialized TensorProto. Otherwise a native list, of int64, float32 or string.
  bool as_tensor = true;
  std::vector<int64_t> shape;
  // Little-endian numbers in row-major order, or else the strings.
  std::string_view numbers;
  std::vector<std::string_view> strings;
};

// The size of the tf.train.Example that AppendExample() writes.
size_t ExampleSize(const std::vector<FeatureValue>& features);

void AppendExample(const std::vector<FeatureValue>& features, std::string* out);

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_EXAMPLE_ENCODER_H_
