// Runs the text parsers, and describes what comes out.

#ifndef KERNELS_CORE_TEXT_TEXT_TESTING_H_
#define KERNELS_CORE_TEXT_TEXT_TESTING_H_

#include <cstring>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/base/batcher.h"
#include "kernels/core/testing/memory_files.h"
#include "kernels/core/text/batch_writer.h"
#include "kernels/core/text/string_batch.h"
#include "kernels/core/text/table_options.h"
#include "kernels/core/text/text_source.h"

namespace tfext {

inline uint64_t ToyHash(const char* bytes, size_t size) {
  return std::hash<std::string_view>()({bytes, size});
}

// Tensors of exactly their size, so that the sanitizer sees a write past the end.
class TestTensors final : public TensorSink {
 public:
  Status Allocate(ValueType type, const std::vector<int64_t>& shape, void** data) override {
    size_t count = 1;
    for (const int64_t size : shape) count *= size;
    Tensor& tensor = tensors_.emplace_back();
    if (type == ValueType::kString) {
      tensor.strings.resize(count);
      *data = tensor.strings.data();
    } else {
      const bool narrow = type == ValueType::kInt32 || type == ValueType::kFloat;
      tensor.bytes.assign(count * (narrow ? 4 : 8), '?');
      *data = tensor.bytes.data();
    }
    return {};
  }

  void SetStrings(void* data, size_t first, size_t count, const char* bytes,
                  const int64_t* splits) const override {
    for (size_t i = 0; i < count; ++i) {
      static_cast<std::string*>(data)[first + i].assign(bytes + splits[i], bytes + splits[i + 1]);
    }
  }

  template <typename T>
  std::vector<T> Values(size_t index) const {
    const std::vector<char>& bytes = tensors_[index].bytes;
    std::vector<T> values(bytes.size() / sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) values[i] = Load<T>(&bytes[i * sizeof(T)]);
    return values;
  }

  // Numbers as their bytes and strings in brackets.
  std::string Described() const {
    std::string text;
    for (const Tensor& tensor : tensors_) {
      text.append(tensor.bytes.begin(), tensor.bytes.end());
      for (const std::string& string : tensor.strings) text += "[" + string + "]";
    }
    return text;
  }

 private:
  struct Tensor {
    std::vector<char> bytes;
    std::vector<std::string> strings;
  };

  std::deque<Tensor> tensors_;
};

inline Status ParseInto(const std::vector<std::string_view>& rows, const NewLineParser& new_parser,
                        const std::vector<OutputSpec>& outputs, TestTensors* tensors) {
  std::vector<Segment> segments;
  TFEXT_RETURN_IF_ERROR(ParseStrings(rows, outputs.size(), new_parser, {}, &segments));
  return WriteBatch(segments, outputs, {}, {}, tensors);
}

// The tensors of one row, or the message.
inline std::string Outcome(std::string_view row, const NewLineParser& new_parser,
                           const std::vector<OutputSpec>& outputs) {
  TestTensors tensors;
  const Status status = ParseInto({row}, new_parser, outputs, &tensors);
  return status.ok() ? tensors.Described() : status.message();
}

inline ColumnSpec ScalarColumn(ColumnKind kind, ValueType type, std::vector<Source> sources) {
  ColumnSpec column;
  column.kind = kind;
  column.output = {Layout::kFixed, type, static_cast<int64_t>(sources.size()), true};
  column.sources = std::move(sources);
  column.num_buckets = 1000;
  return column;
}

// One pass over a file.
class TextPass {
 public:
  TextPass(const std::string& content, std::unique_ptr<TextFormat> format,
           const TextSourceOptions& options, int64_t batch_size = 1, Shard shard = {})
      : files_(content),
        source_({&files_, &paths_, shard, nullptr}, options, std::move(format)),
        batcher_(&source_, {batch_size}) {}

  TextSource& source() { return source_; }
  Batcher& batcher() { return batcher_; }

  // The next batches' tensors and the messages between them.
  std::vector<std::string> Results(size_t most = SIZE_MAX) {
    std::vector<std::string> results;
    Status error;
    for (Step step{}; results.size() < most && (step = batcher_.Next(&error)) != Step::kEnd;) {
      TestTensors tensors;
      if (step == Step::kItem) {
        error = WriteBatch(source_.segments(), source_.outputs(), {}, {}, &tensors);
      }
      results.push_back(error.ok() ? tensors.Described() : error.message());
    }
    return results;
  }

 private:
  MemoryFiles files_;
  std::vector<std::string> paths_ = {"t"};
  TextSource source_;
  Batcher batcher_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_TEXT_TEXT_TESTING_H_
