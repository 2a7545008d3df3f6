#include "kernels/core/record/example/example_encoder.h"

#include <algorithm>
#include <functional>

#include "kernels/core/base/bytes.h"
#include "kernels/core/record/example/example.h"
#include "kernels/core/record/example/wire.h"

namespace tfext::record {
namespace {

// Each message is described once, as a function of a sink, and run on a Counter and on a Writer.
struct Counter {
  void Varint(uint64_t value) { size += VarintSize(value); }
  void Bytes(std::string_view bytes) { size += bytes.size(); }

  template <typename Content>
  void Nested(const Content& content) {
    const size_t before = size;
    const size_t slot = sizes->size();
    sizes->push_back(0);
    content(*this);
    Varint((*sizes)[slot] = size - before);
  }

  std::vector<size_t>* sizes;
  size_t size = 0;
};

struct Writer {
  void Varint(uint64_t value) { out = StoreVarint(value, out); }
  void Bytes(std::string_view bytes) {
    if (out != end) out += bytes.copy(out, bytes.size());
  }

  template <typename Content>
  void Nested(const Content& content) {
    Varint(*sizes++);
    content(*this);
  }

  const size_t* sizes;
  char* out;
  // Bytes that would begin here are left out.
  const char* end = nullptr;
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
  PutInteger(tensor, 1, static_cast<uint64_t>(value.dtype->type));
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
void PutEntry(Sink& features, const FeatureValue& value) {
  PutMessage(features, 1, [&](auto& entry) {
    PutBytes(entry, 1, value.key);
    PutMessage(entry, 2, [&](auto& feature) {
      PutMessage(feature, static_cast<uint32_t>(KindOf(value)),
                 [&](auto& list) { PutList(list, value); });
    });
  });
}

// For so few items, calling memcmp would take longer.
template <typename One, typename Other>
bool AreEqual(const One& one, const Other& other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(), std::equal_to<>());
}

bool EndsInNumbers(const FeatureValue& value) {
  return !value.numbers.empty() && KindOf(value) != ListKind::kInt64;
}

}  // namespace

bool ExampleEncoder::Head::Fits(const FeatureValue& value) const {
  return number_bytes == value.numbers.size() && dtype == value.dtype &&
         as_tensor == value.as_tensor && AreEqual(shape, value.shape) && AreEqual(key, value.key);
}

void ExampleEncoder::Head::Make(const FeatureValue& value) {
  dtype = nullptr;  // Until the rest is done, since memory may run out.
  std::vector<size_t> sizes;
  Counter counter{&sizes};
  PutEntry(counter, value);
  bytes.resize(counter.size - value.numbers.size());
  Writer writer{sizes.data(), bytes.data(), bytes.data() + bytes.size()};
  PutEntry(writer, value);
  key = value.key;
  as_tensor = value.as_tensor;
  shape = value.shape;
  number_bytes = value.numbers.size();
  dtype = value.dtype;
}

template <typename Sink>
void ExampleEncoder::PutExample(Sink& example, const std::vector<FeatureValue>& values) const {
  PutMessage(example, static_cast<uint32_t>(Section::kFeatures), [&](auto& features) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (EndsInNumbers(values[i])) {
        features.Bytes(heads_[i].bytes);
        features.Bytes(values[i].numbers);
      } else {
        PutEntry(features, values[i]);
      }
    }
  });
}

std::string EncodeTensor(const FeatureValue& value) {
  std::vector<size_t> sizes;
  Counter counter{&sizes};
  PutTensor(counter, value);
  std::string proto(counter.size, '\0');
  Writer writer{sizes.data(), proto.data()};
  PutTensor(writer, value);
  return proto;
}

size_t ExampleEncoder::Measure(const std::vector<FeatureValue>& features) {
  heads_.resize(features.size());
  for (size_t i = 0; i < features.size(); ++i) {
    if (EndsInNumbers(features[i]) && !heads_[i].Fits(features[i])) heads_[i].Make(features[i]);
  }
  sizes_.clear();
  Counter counter{&sizes_};
  PutExample(counter, features);
  return counter.size;
}

void ExampleEncoder::Write(const std::vector<FeatureValue>& features, char* out) const {
  Writer writer{sizes_.data(), out};
  PutExample(writer, features);
}

}  // namespace tfext::record
