#include "kernels/core/base/value_formats.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace tfext {
namespace {

using Json = nlohmann::ordered_json;

Value FromJson(const Json& json, int depth_left = 64) {
  if (depth_left == 0) throw std::length_error("too deep");
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_binary()) return std::string(json.get_binary().begin(), json.get_binary().end());
  const bool is_huge = json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX;
  if (json.is_number_float() || is_huge) return json.get<double>();
  if (json.is_number()) return json.get<int64_t>();
  if (json.is_array()) {
    Value::List list;
    for (const Json& item : json) list.push_back(FromJson(item, depth_left - 1));
    return list;
  }
  if (!json.is_object()) return {};
  Value::Dict dict;
  for (const auto& item : json.items()) {
    dict.emplace_back(item.key(), FromJson(item.value(), depth_left - 1));
  }
  return dict;
}

Json ToJson(const Value& value, bool strings_as_bytes) {
  if (const auto* flag = value.As<bool>()) return *flag;
  if (const auto* number = value.As<int64_t>()) return *number;
  if (const auto* number = value.As<double>()) return *number;
  if (const auto* text = value.As<std::string>()) {
    if (!strings_as_bytes) return *text;
    return Json::binary(std::vector<uint8_t>(text->begin(), text->end()));
  }
  Json json;
  if (const auto* list = value.As<Value::List>()) {
    json = Json::array();
    for (const Value& item : *list) json.push_back(ToJson(item, strings_as_bytes));
  } else if (const auto* dict = value.As<Value::Dict>()) {
    json = Json::object();
    for (const auto& [key, item] : *dict) json[key] = ToJson(item, strings_as_bytes);
  }
  return json;
}

template <typename Parse>
std::optional<Value> Parsed(const Parse& parse) try {
  return FromJson(parse());
} catch (const Json::exception&) {
  return std::nullopt;
} catch (const std::length_error&) {
  return std::nullopt;
}

}  // namespace

std::optional<Value> ParseJson(std::string_view text) {
  return Parsed([text] { return Json::parse(text); });
}

std::string FormatJson(const Value& value) { return ToJson(value, false).dump(1); }

std::optional<Value> ParseCbor(std::string_view bytes) {
  return Parsed([bytes] { return Json::from_cbor(bytes); });
}

std::string FormatCbor(const Value& value) {
  std::string bytes;
  Json::to_cbor(ToJson(value, true), bytes);
  return bytes;
}

}  // namespace tfext
