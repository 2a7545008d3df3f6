#ifndef KERNELS_CORE_RECORD_EXAMPLE_EXAMPLE_ENCODER_H_
#define KERNELS_CORE_RECORD_EXAMPLE_EXAMPLE_ENCODER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/record/example/dtype.h"

namespace tfext::record {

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

// Returns the array as a serialized TensorProto.
std::string EncodeTensor(const FeatureValue& value);

// Encodes a tf.train.Example in two passes, since a message states its length before its content.
class ExampleEncoder {
 public:
  // Returns the size of the Example.
  size_t Measure(const std::vector<FeatureValue>& features);
  // Writes the features that were measured last.
  void Write(const std::vector<FeatureValue>& features, char* out) const;

 private:
  // All of a feature's entry but the numbers that end it. The next record mostly has the same.
  struct Head {
    bool Fits(const FeatureValue& value) const;
    void Make(const FeatureValue& value);

    std::string key;
    const DType* dtype = nullptr;
    bool as_tensor = true;
    std::vector<int64_t> shape;
    size_t number_bytes = 0;
    std::string bytes;
  };

  template <typename Sink>
  void PutExample(Sink& example, const std::vector<FeatureValue>& values) const;

  std::vector<Head> heads_;
  // Of each nested message, in the order in which they begin.
  std::vector<size_t> sizes_;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_EXAMPLE_ENCODER_H_
