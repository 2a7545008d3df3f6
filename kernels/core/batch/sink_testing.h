#ifndef KERNELS_CORE_BATCH_SINK_TESTING_H_
#define KERNELS_CORE_BATCH_SINK_TESTING_H_

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/batch/array_sink.h"

namespace tfext::batch {

// A sink for tests and fuzzers. A tensor has exactly its size, so that the sanitizer sees a write
// past the end, and starts as `filler`, so that a comparison sees a byte that was not written.
class TestSink : public ArraySink {
 public:
  explicit TestSink(char filler = '?', size_t max_bytes = size_t{64} << 20U)
      : ArraySink(/*wants_row_splits=*/false), filler_(filler), max_bytes_(max_bytes) {}

  Status Allocate(Type type, const Shape& shape, void** data) override {
    if (CountElements(shape) * SizeOf(type) > max_bytes_) {
      return {Code::kResourceExhausted, "too large for a test"};
    }
    if (type == Type::kString) return ArraySink::Allocate(type, shape, data);
    const Reservation memory = Reserve(type, CountElements(shape));
    *data = memory.data;
    return ArraySink::Adopt(memory, shape);
  }

  Reservation Reserve(Type type, int64_t elements) override {
    const size_t size = elements * SizeOf(type);
    const std::shared_ptr<char[]> bytes(new char[size]);
    std::fill_n(bytes.get(), size, filler_);
    return {bytes.get(), type, elements, std::shared_ptr<void>(bytes, bytes.get())};
  }

  Status Adopt(const Reservation& reservation, const Shape& shape) override {
    ++adopted;
    return ArraySink::Adopt(reservation, shape);
  }

  template <typename T>
  std::vector<T> Values(size_t index) const {
    const Array& array = arrays().at(index);
    const T* const values = static_cast<const T*>(array.data);
    return {values, values + CountElements(array.shape)};
  }

  // Each tensor: numbers as their bytes, and each string in brackets.
  std::vector<std::string> Contents() const {
    std::vector<std::string> contents;
    for (const Array& array : arrays()) {
      std::string content;
      if (array.type != Type::kString) {
        content.assign(static_cast<const char*>(array.data),
                       CountElements(array.shape) * SizeOf(array.type));
      } else {
        for (const auto text : Values<std::string_view>(contents.size())) {
          content += Cat("[", text, "]");
        }
      }
      contents.push_back(std::move(content));
    }
    return contents;
  }

  std::string Described() const {
    std::string text;
    for (const std::string& content : Contents()) text += content;
    return text;
  }

  int adopted = 0;

 private:
  char filler_;
  size_t max_bytes_;
};

}  // namespace tfext::batch

#endif  // KERNELS_CORE_BATCH_SINK_TESTING_H_
