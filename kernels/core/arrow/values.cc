#include "kernels/core/arrow/values.h"

#include <algorithm>
#include <charconv>
#include <type_traits>

#include "kernels/core/arrow/rendering.h"

namespace tfext::arrow {
namespace {

int NumberAfter(char mark, std::string_view format) {
  int number = 0;
  std::from_chars(format.data() + format.find(mark) + 1, format.data() + format.size(), number);
  return number;
}

bool IsUuid(const char* metadata) {
  if (metadata == nullptr) return false;
  const auto next = [&metadata] {
    const std::string_view text(metadata + sizeof(int32_t), Load<int32_t>(metadata));
    metadata = text.data() + text.size();
    return text;
  };
  auto pairs = Load<int32_t>(metadata);
  for (metadata += sizeof pairs; pairs > 0; --pairs) {
    const std::string_view key = next();
    if (next() == "arrow.uuid" && key == "ARROW:extension:name") return true;
  }
  return false;
}

}  // namespace

Values::Values(const ArrowSchema& schema, const ArrowArray& array)
    : array_(&array),
      format_(schema.format),
      name_(schema.name != nullptr ? schema.name : ""),
      kind_(Classify(schema)) {
  if (kind_ == Kind::kUnknown || kind_ == Kind::kNull) return;
  if (array.null_count != 0) validity_ = static_cast<const char*>(array.buffers[0]);
  if (kind_ == Kind::kDictionary) children_.emplace_back(*schema.dictionary, *array.dictionary);
  for (int64_t i = 0; i < schema.n_children; ++i) {
    children_.emplace_back(*schema.children[i], *array.children[i]);
  }
}

Values::Kind Values::Classify(const ArrowSchema& schema) {
  const auto is = [this](std::initializer_list<std::string_view> formats) {
    return std::find(formats.begin(), formats.end(), format_) != formats.end();
  };
  if (schema.dictionary != nullptr) return Kind::kDictionary;
  if (is({"c", "C", "s", "S", "i", "I", "l", "L", "f", "g"})) return Kind::kNumber;
  if (is({"u", "U", "z", "Z", "vu", "vz"})) return Kind::kText;
  if (is({"+l", "+L", "+m", "+vl", "+vL"})) return Kind::kList;
  if (is({"+s"})) return Kind::kStruct;
  if (is({"n"})) return Kind::kNull;
  if (is({"b"})) return Kind::kBool;
  if (is({"tdD"})) return Kind::kDate;
  if (StartsWith(format_, "w:") || StartsWith(format_, "+w:")) {
    parameter_ = NumberAfter(':', format_);
    if (format_[0] == '+') return Kind::kList;
    return parameter_ == 16 && IsUuid(schema.metadata) ? Kind::kUuid : Kind::kText;
  }
  if (StartsWith(format_, "ts")) {
    parameter_ = 3 * static_cast<int>(std::string_view("smun").find(format_[2]));
    return Kind::kTimestamp;
  }
  if (StartsWith(format_, "d:") &&
      (format_.find(',') == format_.rfind(',') || EndsWith(format_, ",128"))) {
    parameter_ = NumberAfter(',', format_);
    return parameter_ >= -kMaxScale && parameter_ <= kMaxScale ? Kind::kDecimal : Kind::kUnknown;
  }
  return Kind::kUnknown;
}

std::pair<int64_t, int64_t> Values::Items(int64_t i) const {
  if (format_[1] == 'w') return {(array_->offset + i) * parameter_, parameter_};
  const bool large = format_.back() == 'L';
  const int64_t first = Offset(i, large);
  return {first, format_[1] == 'v' ? Offset(i, large, 2) : Offset(i + 1, large) - first};
}

std::string_view Values::Text(int64_t i) const {
  if (format_[0] == 'w') return {Address(i, parameter_), static_cast<size_t>(parameter_)};
  const auto data = [this](size_t buffer) {
    return static_cast<const char*>(array_->buffers[buffer]);
  };
  if (format_[0] == 'v') {
    // A size, and then up to 12 bytes, or else 4 of them and where all are.
    const char* const view = Address(i, 16);
    const size_t size = Load<uint32_t>(view);
    if (size <= 12) return {view + 4, size};
    return {data(2 + Load<uint32_t>(view + 8)) + Load<uint32_t>(view + 12), size};
  }
  const bool large = format_[0] == 'U' || format_[0] == 'Z';
  const int64_t first = Offset(i, large);
  return {data(2) + first, static_cast<size_t>(Offset(i + 1, large) - first)};
}

void Values::Render(int64_t i, text::Buffer<char>* out) const {
  if (!IsValid(i)) return;
  const auto append = [out](std::string_view text) { out->Append(text.data(), text.size()); };
  if (kind_ == Kind::kText) return append(Text(i));
  if (kind_ == Kind::kBool) return append(Bit(1, i) ? "true" : "false");
  if (kind_ == Kind::kDictionary) {
    const int64_t index =
        WithNumberType([&](auto zero) { return static_cast<int64_t>(At<decltype(zero)>(i)); });
    if (index >= 0 && index < children_[0].size()) children_[0].Render(index, out);
    return;
  }
  char* const start = out->Room(kMaxRendered);
  char* end = start;
  if (kind_ == Kind::kNumber) {
    end = WithNumberType([&](auto zero) {
      const auto number = At<decltype(zero)>(i);
      if constexpr (std::is_integral_v<decltype(zero)>) {
        return std::to_chars(start, start + kMaxRendered, number).ptr;
      } else {
        return RenderFloat(number, start);
      }
    });
  } else if (kind_ == Kind::kDecimal) {
    end = RenderDecimal(At<__int128_t>(i), parameter_, start);
  } else if (kind_ == Kind::kUuid) {
    end = RenderUuid(Address(i, 16), start);
  } else if (kind_ == Kind::kDate) {
    end = RenderDate(At<int32_t>(i), start);
  } else if (kind_ == Kind::kTimestamp) {
    end = RenderTimestamp(At<int64_t>(i), parameter_, start);
    // With any zone, the number counts from 1970 in UTC.
    if (format_.back() != ':') *end++ = 'Z';
  }
  out->Extend(end - start);
}

}  // namespace tfext::arrow
