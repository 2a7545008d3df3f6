#include "kernels/core/arrow/specs.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "kernels/core/arrow/rendered_tile.h"
#include "kernels/core/text/scan/numbers.h"

namespace tfext::arrow {
namespace {

bool IsKind(const Value* options, std::string_view kind) {
  return options != nullptr && Options(*options).Text("kind") == kind;
}

bool HasNumberForMissing(const text::NumberStyle& style) {
  return std::any_of(style.missing.begin(), style.missing.end(), [](const std::string& word) {
    double number = 0;
    return !word.empty() && text::ParseNumber(word, &number) == text::NumberError::kNone;
  });
}

}  // namespace

std::vector<int64_t> VectorLengths(const Value& option, size_t index, size_t sources) {
  std::vector<int64_t> lengths(sources);
  const auto* specs = option.As<Value::List>();
  if (specs == nullptr || index >= specs->size()) return lengths;
  const auto* given = (*specs)[index].As<Value::List>();
  for (size_t i = 0; given != nullptr && i < std::min(sources, given->size()); ++i) {
    const auto* length = (*given)[i].As<int64_t>();
    if (length != nullptr) lengths[i] = std::clamp<int64_t>(*length, 0, INT32_MAX);
  }
  return lengths;
}

int64_t WidthOf(const std::vector<int64_t>& lengths) {
  int64_t width = 0;
  for (const int64_t length : lengths) width += std::max<int64_t>(length, 1);
  return width;
}

Specs::Specs(const std::vector<text::ColumnSpec>& columns, const Value::List& options,
             const Value& lengths, const text::CellStyle& style, bool checks_utf8)
    : style_(style),
      plain_numbers_(style.numbers),
      checks_utf8_(checks_utf8),
      variants_(columns.size()) {
  plain_numbers_.decimal = '.';
  plain_numbers_.thousands.reset();
  std::map<std::pair<int64_t, std::string>, size_t> positions;
  for (size_t i = 0; i < columns.size(); ++i) {
    const text::ColumnSpec& column = columns[i];
    Spec& spec = specs_.emplace_back();
    spec.column = &column;
    spec.options = i < options.size() ? &options[i] : nullptr;
    for (const text::CellSource& source : column.sources) {
      const auto [found, is_new] =
          positions.try_emplace({source.position, source.name}, sources_.size());
      spec.sources.push_back(found->second);
      if (!is_new) continue;
      const bool by_name = source.position == text::CellSource::kByName;
      sources_.push_back(by_name ? Value(source.name) : Value(source.position));
    }
    spec.lengths = VectorLengths(lengths, i, column.sources.size());
    spec.is_cellwise = !column.list_delimiter && column.output.type != batch::Type::kString;
    spec.casts = IsKind(spec.options, "number") && !HasNumberForMissing(style.numbers);
  }
}

std::unique_ptr<text::ColumnReader> Specs::NewReader(size_t index, const Values& values) const {
  const Spec& spec = specs_[index];
  const Values::Kind kind = values.plain().kind();
  if (kind == Values::Kind::kText) return spec.column->new_reader(style_);
  const text::CellStyle plain = {plain_numbers_, style_.vectors, style_.reporter};
  if (kind == Values::Kind::kList && spec.column->list_delimiter) {
    return VariantOf(index, HoldsPairs(values) ? kOfPairs : kOfLists).new_reader(plain);
  }
  const bool is_time = kind == Values::Kind::kDate || kind == Values::Kind::kTimestamp;
  if (is_time && IsKind(spec.options, "timestamp")) {
    return VariantOf(index, kOfTimes).new_reader(plain);
  }
  return spec.column->new_reader(plain);
}

const text::ColumnSpec& Specs::VariantOf(size_t index, Variant variant) const {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<text::ColumnSpec>& spec = variants_[index][variant];
  if (spec != nullptr) return *spec;
  Value::Dict changed;
  for (const auto& [name, value] : *specs_[index].options->As<Value::Dict>()) {
    if (name == "delimiter") {
      changed.emplace_back(name, std::string(1, ListMarks::kBetweenItems));
    } else if (name == "kv_delim") {
      changed.emplace_back(name, std::string(variant == kOfPairs ? 1 : 0, ListMarks::kWithinPair));
    } else if (name != "format") {
      changed.emplace_back(name, value);
    }
  }
  const Value dict = std::move(changed);
  Options options(dict);
  spec = std::make_unique<text::ColumnSpec>(options);
  return *spec;
}

}  // namespace tfext::arrow
