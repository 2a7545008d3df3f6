#include "kernels/core/record/example/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

#include "kernels/core/base/bytes.h"

namespace tfext::record {
namespace {

using Form = Values::Form;

constexpr uint32_t kDTypeField = 1;
constexpr uint32_t kShapeField = 2;
constexpr uint32_t kContentField = 4;
constexpr uint32_t kDimField = 2;
constexpr uint32_t kUnknownRankField = 3;
// TensorFlow allows 254 dimensions, and a batch adds one.
constexpr size_t kMaxRank = 253;

// Calls visit(bytes) for each string, packed run or single number of a repeated field.
template <typename Visit>
bool ForEachRun(std::string_view message, uint32_t number, WireType type, const Visit& visit) {
  WireReader reader(message);
  for (WireField field; reader.Next(&field);) {
    const bool wanted = field.Is(number, WireType::kBytes) || field.Is(number, type);
    if (wanted && !visit(field.bytes)) return false;
  }
  return reader.ok();
}

WireType TypeOf(ListKind kind) {
  if (kind == ListKind::kBytes) return WireType::kBytes;
  return kind == ListKind::kFloat ? WireType::kFixed32 : WireType::kVarint;
}

template <typename Visit>
bool ForEachListRun(std::string_view lists, ListKind kind, const Visit& visit) {
  return ForEachMessage(lists, static_cast<uint32_t>(kind), [&](std::string_view list) {
    return ForEachRun(list, 1, TypeOf(kind), visit);
  });
}

// Adds the number of values in a run. False if it is malformed.
bool CountRun(std::string_view run, WireType type, int64_t* count) {
  if (type == WireType::kBytes) {
    ++*count;
  } else if (type == WireType::kVarint) {
    const int64_t varints = CountVarints(run);
    if (varints < 0) return false;
    *count += varints;
  } else {
    const size_t size = type == WireType::kFixed32 ? 4 : 8;
    *count += static_cast<int64_t>(run.size() / size);
    return run.size() % size == 0;
  }
  return true;
}

void StoreLowBytes(uint64_t value, size_t size, char* out) {
  if (size == 8) return Store(value, out);
  if (size == 4) return Store(static_cast<uint32_t>(value), out);
  if (size == 2) return Store(static_cast<uint16_t>(value), out);
  Store(static_cast<uint8_t>(value), out);
}

// Each StoreCast returns false if the value does not fit.
bool StoreCast(int64_t value, const DType& dtype, char* out) {
  if (dtype.kind == TypeKind::kFloat) return StoreFloat(static_cast<double>(value), dtype, out);
  StoreLowBytes(value, dtype.size, out);
  if (dtype.kind == TypeKind::kBool) return value == 0 || value == 1;
  if (dtype.size == 8) return dtype.kind == TypeKind::kSigned || value >= 0;
  const int64_t span = int64_t{1} << (8U * dtype.size);
  const int64_t lowest = dtype.kind == TypeKind::kSigned ? -span / 2 : 0;
  return value >= lowest && value < lowest + span;
}

bool StoreCast(float value, const DType& dtype, char* out) {
  if (dtype.kind == TypeKind::kFloat) return StoreFloat(value, dtype, out);
  return value == std::trunc(value) && value >= -0x1p63F && value < 0x1p63F &&
         StoreCast(static_cast<int64_t>(value), dtype, out);
}

// Calls visit(number) for each value of a scanned numeric list, until it returns false.
template <typename Visit>
bool ForEachNumber(const Values& values, const Visit& visit) {
  return ForEachListRun(values.bytes, values.list, [&](std::string_view run) {
    if (values.list == ListKind::kFloat) {
      for (size_t at = 0; at < run.size(); at += 4) {
        if (!visit(Load<float>(&run[at]))) return false;
      }
    } else {
      for (uint64_t value = 0; TakeVarint(&run, &value);) {
        if (!visit(static_cast<int64_t>(value))) return false;
      }
    }
    return true;
  });
}

Status CheckBools(std::string_view bytes, const DType& dtype) {
  if (dtype.kind != TypeKind::kBool) return {};
  uint8_t bits = 0;
  for (const char byte : bytes) bits |= static_cast<uint8_t>(byte);
  return bits <= 1 ? Status() : InvalidArgument("a bool is neither 0 nor 1");
}

bool AppendDims(std::string_view shape, std::vector<int64_t>* dims) {
  WireReader reader(shape);
  for (WireField field; reader.Next(&field);) {
    if (field.Is(kUnknownRankField, WireType::kVarint) && field.integer != 0) return false;
    if (!field.Is(kDimField, WireType::kBytes)) continue;
    int64_t size = 0;
    WireReader dim(field.bytes);
    for (WireField part; dim.Next(&part);) {
      if (part.Is(1, WireType::kVarint)) size = static_cast<int64_t>(part.integer);
    }
    if (!dim.ok() || size < 0) return false;
    dims->push_back(size);
  }
  return reader.ok();
}

Status ScanContent(std::string_view content, const DType& dtype, Values* values) {
  values->bytes = content;
  if (dtype.kind != TypeKind::kString) {
    if (static_cast<__int128>(values->count) * dtype.size != content.size()) {
      return InvalidArgument("the tensor has ", content.size(), " bytes for ", values->count, " ",
                             dtype.name, " values");
    }
    return CheckBools(content, dtype);
  }
  values->form = Form::kPackedStrings;
  int64_t found = 0;
  for (uint64_t size = 0; found < values->count && TakeVarint(&content, &size); ++found) {
    if (size > content.size()) break;
    values->string_bytes += size;
  }
  if (found == values->count && values->string_bytes == content.size()) return {};
  return InvalidArgument("the tensor's bytes do not add up to ", values->count, " strings");
}

void DecodePackedStrings(const Values& values, char* out) {
  std::string_view sizes = values.bytes.substr(0, values.bytes.size() - values.string_bytes);
  const char* text = values.bytes.data() + sizes.size();
  for (uint64_t size = 0; TakeVarint(&sizes, &size); out += sizeof(std::string_view)) {
    Store(std::string_view(text, size), out);
    text += size;
  }
}

void DecodeTensorField(const Values& values, const DType& dtype, char* out) {
  const size_t size = dtype.size;
  const size_t total = values.count * size;
  size_t filled = 0;
  ForEachRun(values.bytes, dtype.value_field, dtype.value_type, [&](std::string_view run) {
    if (dtype.value_type == WireType::kBytes) {
      Store(run, out + filled);
      filled += size;
    } else if (dtype.value_type == WireType::kVarint) {
      for (uint64_t value = 0; filled < total && TakeVarint(&run, &value); filled += size) {
        StoreLowBytes(dtype.kind == TypeKind::kBool ? uint64_t{value != 0} : value, size,
                      out + filled);
      }
    } else {
      filled += run.copy(out + filled, total - filled);
    }
    return filled < total;
  });
  filled -= filled % size;  // Half a complex number does not count.
  if (filled == 0) {
    std::memset(out, 0, total);
    return;
  }
  for (; filled < total; filled += size) std::memcpy(out + filled, out + filled - size, size);
}

void DecodeVarints(std::string_view run, char* out) {
  for (uint64_t value = 0; TakeVarint(&run, &value); out += sizeof value) Store(value, out);
}

void DecodeList(const Values& values, const DType& dtype, char* out) {
  if (values.list == ListKind::kBytes) {
    ForEachListRun(values.bytes, values.list, [&](std::string_view text) {
      Store(text, out);
      out += dtype.size;
      return true;
    });
    return;
  }
  ForEachNumber(values, [&](auto number) {
    StoreCast(number, dtype, out);
    out += dtype.size;
    return true;
  });
}

}  // namespace

Status ScanList(const Feature& feature, Values* values, std::string_view* last_bytes) {
  *values = {feature.lists, 0, feature.lists.size(), Form::kList, feature.kind};
  const WireType type = TypeOf(feature.kind);
  const bool valid = ForEachListRun(feature.lists, feature.kind, [&](std::string_view run) {
    *last_bytes = run;
    return CountRun(run, type, &values->count);
  });
  return valid ? Status() : InvalidArgument("the ", ListName(feature.kind), " is malformed");
}

Status CheckListCast(const DType& dtype, Values* values) {
  if (values->list == ListKind::kBytes) return {};
  const bool integers = values->list == ListKind::kInt64;
  if (dtype.name == (integers ? "int64" : "float32")) {
    // The usual single run needs no further walk through the lists.
    size_t runs = 0;
    std::string_view only;
    ForEachListRun(values->bytes, values->list, [&](std::string_view run) {
      only = run;
      return ++runs == 1;
    });
    if (runs == 1) *values = {only, values->count, 0, integers ? Form::kVarints : Form::kPlain};
    return {};
  }
  Status status;
  ForEachNumber(*values, [&](auto number) {
    char scratch[sizeof(double)];
    if (StoreCast(number, dtype, scratch)) return true;
    std::ostringstream text;
    text << number;
    status =
        InvalidArgument("expected ", dtype.name, ", found ", text.str(), ", which does not fit");
    return false;
  });
  return status;
}

Status ScanTensor(std::string_view proto, const DType** dtype, std::vector<int64_t>* dims,
                  Values* values) {
  const size_t first_dim = dims->size();
  uint64_t number = 0;
  std::string_view content;
  bool valid = true;
  WireReader reader(proto);
  for (WireField field; valid && reader.Next(&field);) {
    if (field.Is(kDTypeField, WireType::kVarint)) number = field.integer;
    if (field.Is(kShapeField, WireType::kBytes)) valid = AppendDims(field.bytes, dims);
    if (field.Is(kContentField, WireType::kBytes)) content = field.bytes;
  }
  *dtype = DTypeByNumber(number);
  if (dims->size() - first_dim > kMaxRank) {
    return InvalidArgument("its tensor has more than ", kMaxRank, " dimensions");
  }
  if (!valid || !reader.ok() || number == 0) {
    return InvalidArgument("expected a serialized tensor, found ", proto.size(),
                           " other bytes (see Field's encoding=\"raw\")");
  }
  if (*dtype == nullptr) return InvalidArgument("the tensor has the unsupported DataType ", number);

  *values = {};
  values->count = 1;
  for (size_t i = first_dim; i < dims->size(); ++i) {
    if (__builtin_mul_overflow(values->count, (*dims)[i], &values->count)) {
      return InvalidArgument("the tensor's shape overflows");
    }
  }
  if (!content.empty()) return ScanContent(content, **dtype, values);

  values->bytes = proto;
  values->form = Form::kTensorField;
  int64_t stored = 0;
  size_t last_size = 0;
  const WireType type = (*dtype)->value_type;
  if (!ForEachRun(proto, (*dtype)->value_field, type, [&](std::string_view run) {
        last_size = run.size();
        return CountRun(run, type, &stored);
      })) {
    return InvalidArgument("the tensor's values are malformed");
  }
  if (type == WireType::kBytes) {
    const __int128 repeated = std::max<int64_t>(values->count - stored, 0);
    values->string_bytes =
        static_cast<uint64_t>(std::min<__int128>(proto.size() + repeated * last_size, INT64_MAX));
  }
  return {};
}

bool StartsLikeTensor(std::string_view bytes) {
  return bytes.size() >= 4 && bytes[0] == '\x08' && bytes[2] == '\x12';
}

Status ScanRaw(std::string_view bytes, const DType& dtype, Values* values) {
  if (bytes.size() % dtype.size != 0) {
    return InvalidArgument("expected raw ", dtype.name, " values of ", dtype.size,
                           " bytes each, found ", bytes.size(), " bytes");
  }
  *values = {bytes, static_cast<int64_t>(bytes.size() / dtype.size)};
  return CheckBools(bytes, dtype);
}

void Decode(const Values& values, const DType& dtype, char* out) {
  if (values.count == 0) return;
  switch (values.form) {
    case Form::kPlain:
      values.bytes.copy(out, values.bytes.size());
      return;
    case Form::kPackedStrings:
      return DecodePackedStrings(values, out);
    case Form::kTensorField:
      return DecodeTensorField(values, dtype, out);
    case Form::kList:
      return DecodeList(values, dtype, out);
    case Form::kVarints:
      return DecodeVarints(values.bytes, out);
  }
}

}  // namespace tfext::record
