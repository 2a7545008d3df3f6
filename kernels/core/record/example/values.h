// The elements of one stored array, in any of its encodings. Scanning finds and checks them
// without copying, so that decoding, once the output exists, cannot fail.

#ifndef KERNELS_CORE_RECORD_EXAMPLE_VALUES_H_
#define KERNELS_CORE_RECORD_EXAMPLE_VALUES_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/record/example/dtype.h"
#include "kernels/core/record/example/example.h"

namespace tfext::record {

// Points into the record.
struct Values {
  enum class Form : uint8_t {
    // Little-endian elements, exactly as the output wants them.
    kPlain,
    // The lengths of all strings as varints, then their bytes.
    kPackedStrings,
    // A TensorProto with its repeated field. A short one repeats its last value, or means zeros.
    kTensorField,
    // The lists of a Feature.
    kList,
    // One run of varints, for int64.
    kVarints,
  };

  std::string_view bytes;
  int64_t count = 0;
  // For strings: their decoded bytes together, or more.
  uint64_t string_bytes = 0;
  Form form = Form::kPlain;
  ListKind list = ListKind::kNone;
};

// Counts a list, and finds its last value if it is a bytes_list.
Status ScanList(const Feature& feature, Values* values, std::string_view* last_bytes);

// Checks that each value of a scanned list fits `dtype`, which must be a string type for a
// bytes_list and a real one otherwise.
Status CheckListCast(const DType& dtype, Values* values);

// Reads a TensorProto's type, and appends its shape to `dims`.
Status ScanTensor(std::string_view proto, const DType** dtype, std::vector<int64_t>* dims,
                  Values* values);

// Whether the bytes begin as every writer begins a TensorProto: the type, then the shape.
bool StartsLikeTensor(std::string_view bytes);

Status ScanRaw(std::string_view bytes, const DType& dtype, Values* values);

// The number of varints that make up `run`, or -1 if it is malformed.
inline int64_t CountVarints(std::string_view run) {
  int64_t count = 0;
  for (uint64_t value = 0; TakeVarint(&run, &value);) ++count;
  return run.empty() ? count : -1;
}

// Writes values.count elements.
void Decode(const Values& values, const DType& dtype, char* out);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_EXAMPLE_VALUES_H_
