#include "kernels/core/base/value.h"

#include <charconv>

namespace tfext {

const Value* Value::Find(std::string_view key) const {
  const Dict* const dict = As<Dict>();
  if (dict == nullptr) return nullptr;
  for (const auto& [name, value] : *dict) {
    if (name == key) return &value;
  }
  return nullptr;
}

std::string Value::Repr() const {
  if (const auto* flag = As<bool>()) return *flag ? "True" : "False";
  if (const auto* number = As<int64_t>()) return Cat(*number);
  if (const auto* foreign = As<Foreign>()) return foreign->repr;
  if (const auto* number = As<double>()) {
    char digits[32];
    const std::string text(digits, std::to_chars(digits, digits + sizeof digits, *number).ptr);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
  if (const auto* text = As<std::string>()) {
    std::string quoted = Quoted(*text);
    if (text->find_first_of("'\"") == std::string::npos) {
      quoted.front() = quoted[quoted.rfind('"')] = '\'';
    }
    return quoted;
  }
  std::string items;
  const auto add = [&](const std::string& item) { items += (items.empty() ? "" : ", ") + item; };
  if (const auto* list = As<List>()) {
    for (const Value& item : *list) add(item.Repr());
    return Cat("[", items, "]");
  }
  if (const auto* dict = As<Dict>()) {
    for (const auto& [key, item] : *dict) add(Cat(Value(key).Repr(), ": ", item.Repr()));
    return Cat("{", items, "}");
  }
  return "None";
}

}  // namespace tfext
