#ifndef KERNELS_CORE_RECORD_RECORD_TESTING_H_
#define KERNELS_CORE_RECORD_RECORD_TESTING_H_

#include <deque>
#include <map>
#include <memory>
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
  ExampleEncoder encoder;
  std::string record(encoder.Measure(features), '\0');
  encoder.Write(features, record.data());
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

  Status Adopt(const Reservation& reservation, const std::vector<int64_t>& shape) override {
    const auto& bytes = *static_cast<const std::vector<char>*>(reservation.owner.get());
    const size_t size = bytes.size() / reservation.rows * shape[0];
    // The values that are not there yet will be written to the reservation.
    adopted_[buffers_.size()] = {bytes.data(), size};
    buffers_.emplace_back();
    return {};
  }

  static Reservation Reserve(const DType& dtype, size_t rows, int64_t row_elements) {
    auto bytes = std::make_shared<std::vector<char>>(rows * row_elements * dtype.size, '?');
    return {bytes->data(), rows, bytes};
  }

  size_t size() const { return buffers_.size(); }
  bool is_adopted(size_t i) const { return adopted_.count(i) > 0; }

  std::string operator[](size_t i) const {
    if (is_adopted(i)) return std::string(adopted_.at(i));
    return {buffers_[i].begin(), buffers_[i].end()};
  }

 private:
  std::deque<std::vector<char>> buffers_;
  std::map<size_t, std::string_view> adopted_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_RECORD_RECORD_TESTING_H_
