#ifndef KERNELS_CORE_RECORD_RECORD_TESTING_H_
#define KERNELS_CORE_RECORD_RECORD_TESTING_H_

#include <deque>
#include <string>
#include <vector>

#include "kernels/core/record/example_encoder.h"
#include "kernels/core/record/framing.h"
#include "kernels/core/record/layout.h"
#include "kernels/core/record/record_reader.h"
#include "kernels/core/testing/memory_files.h"

namespace tfext {

inline std::string Framed(const std::vector<std::string>& payloads) {
  std::string file;
  for (const std::string& payload : payloads) {
    std::string length;
    Append<uint64_t>(payload.size(), &length);
    for (const std::string& part : {length, payload}) {
      file += part;
      Append(MaskedCrc(part), &file);
    }
  }
  return file;
}

// Each payload, and "!" for each fault.
inline std::vector<std::string> ReadRecords(const std::string& content) {
  const MemoryFiles files(content);
  RecordReader reader;
  std::vector<std::string> results;
  std::string_view payload;
  Status fault = reader.Open(files, "f");
  for (Step step; (step = reader.Next(&payload, &fault)) != Step::kEnd;) {
    results.emplace_back(step == Step::kItem ? payload : "!");
  }
  return results;
}

inline std::string ExampleOf(const std::vector<FeatureValue>& features) {
  std::string record;
  AppendExample(features, &record);
  return record;
}

// Buffers of exactly the size asked for, filled with '?'. It refuses more than a megabyte.
class StringOutputs : public Outputs {
 public:
  Status Allocate(const DType& dtype, const std::vector<int64_t>& shape, char** data) override {
    size_t size = dtype.size;
    for (const int64_t dim : shape) size *= dim;
    if (size > size_t{1} << 20U) return {Code::kResourceExhausted, "too large for a test"};
    *data = buffers_.emplace_back(size, '?').data();
    return {};
  }

  std::string operator[](size_t i) const { return {buffers_[i].begin(), buffers_[i].end()}; }

 private:
  std::deque<std::vector<char>> buffers_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_RECORD_TESTING_H_
