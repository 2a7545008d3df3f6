#include "kernels/core/record/example_encoder.h"

#include "kernels/core/base/bytes.h"
#include "kernels/core/record/example.h"
#include "kernels/core/record/wire.h"

namespace tfext {
namespace {

// A message states its length before its content. So each is described once, as a function of a
// sink, and run first on a Counter and then on an Appender.
struct Counter {
  void Varint(uint64_t value) { size += VarintSize(value); }
  void Bytes(std::string_view bytes) { size += bytes.size(); }

  template <typename Content>
  void Nested(const Content& content) {
    const size_t before = size;
    content(*this);
    Varint(size - before);
  }

  size_t size = 0;
};

struct Appender {
  void Varint(uint64_t value) const { AppendVarint(value, out); }
  void Bytes(std::string_view bytes) const { out->append(bytes); }

  template <typename Content>
  void Nested(const Content& content) {
    Counter counter;
    content(counter);
    Varint(counter.size);
    content(*this);
  }

  std::string* out;
};

template <typename Sink>
void PutInteger(Sink& sink, uint32_t number, uint64_t value) {
  sink.Varint(number << 3U);
  sink.Varint(value);
}

template <typename Sink, typename Content>
void PutMessage(Sink& sink, uint32_t number, const Content& content) {
  sink.Varint(number << 3U | static_cast<uint32_t>(WireType::kBytes));
  sink.Nested(content);
}

template <typename Sink>
void PutBytes(Sink& sink, uint32_t number, std::string_view bytes) {
  PutMessage(sink, number, [&](auto& inner) { inner.Bytes(bytes); });
}

template <typename Sink>
void PutTensor(Sink& tensor, const FeatureValue& value) {
  PutInteger(tensor, 1, value.dtype->number);
  PutMessage(tensor, 2, [&](auto& shape) {
    for (const int64_t size : value.shape) {
      PutMessage(shape, 2, [&](auto& dim) { PutInteger(dim, 1, size); });
    }
  });
  if (!value.numbers.empty()) PutBytes(tensor, 4, value.numbers);
  for (const std::string_view text : value.strings)
    PutBytes(tensor, value.dtype->value_field, text);
}

ListKind KindOf(const FeatureValue& value) {
  if (value.as_tensor || value.dtype->kind == TypeKind::kString) return ListKind::kBytes;
  return value.dtype->kind == TypeKind::kFloat ? ListKind::kFloat : ListKind::kInt64;
}

template <typename Sink>
void PutList(Sink& list, const FeatureValue& value) {
  if (value.as_tensor) {
    PutMessage(list, 1, [&](auto& tensor) { PutTensor(tensor, value); });
  } else if (value.numbers.empty()) {
    for (const std::string_view text : value.strings) PutBytes(list, 1, text);
  } else if (KindOf(value) == ListKind::kFloat) {
    PutBytes(list, 1, value.numbers);
  } else {
    PutMessage(list, 1, [&](auto& packed) {
      for (Cursor numbers(value.numbers); numbers.remaining() > 0;) {
        packed.Varint(numbers.Read<uint64_t>());
      }
    });
  }
}

template <typename Sink>
void PutExample(Sink& example, const std::vector<FeatureValue>& values) {
  PutMessage(example, static_cast<uint32_t>(Section::kFeatures), [&](auto& features) {
    for (const FeatureValue& value : values) {
      PutMessage(features, 1, [&](auto& entry) {
        PutBytes(entry, 1, value.key);
        PutMessage(entry, 2, [&](auto& feature) {
          PutMessage(feature, static_cast<uint32_t>(KindOf(value)),
                     [&](auto& list) { PutList(list, value); });
        });
      });
    }
  });
}

}  // namespace

size_t ExampleSize(const std::vector<FeatureValue>& features) {
  Counter counter;
  PutExample(counter, features);
  return counter.size;
}

void AppendExample(const std::vector<FeatureValue>& features, std::string* out) {
  Appender appender{out};
  PutExample(appender, features);
}

}  // namespace tfext
