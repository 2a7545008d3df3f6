#include "kernels/core/base/options.h"

#include <algorithm>
#include <cmath>

namespace tfext {

const Value* Options::Find(std::string_view name) {
  read_.emplace(name);
  return dict_.Find(name);
}

const Value& Options::Get(std::string_view name) {
  static const Value* const none = new Value;
  const Value* const value = Find(name);
  return value != nullptr ? *value : *none;
}

bool Options::Flag(std::string_view name, bool if_absent) {
  const Value* const value = Find(name);
  if (value == nullptr) return if_absent;
  if (const auto* flag = value->As<bool>()) return *flag;
  const auto* number = value->As<int64_t>();
  if (number != nullptr && (*number == 0 || *number == 1)) return *number == 1;
  FailType(name, "True or False", *value);
  return if_absent;
}

int64_t Options::Integer(std::string_view name, Range range, std::optional<int64_t> if_absent) {
  const Value* const value = Find(name);
  return value == nullptr ? if_absent.value_or(range.minimum) : CheckInteger(name, *value, range);
}

int64_t Options::CheckInteger(std::string_view what, const Value& value, Range range) {
  const auto* number = value.As<int64_t>();
  if (number != nullptr && *number >= range.minimum && *number <= range.maximum) return *number;
  // An integer that needs more than 64 bits arrives as a double.
  const auto* huge = value.As<double>();
  if (number == nullptr && (huge == nullptr || !std::isfinite(*huge) || std::abs(*huge) < 0x1p63)) {
    FailType(what, "an integer", value);
  } else if (number != nullptr ? *number < range.minimum : *huge < 0) {
    Fail(what, " must be at least ", range.minimum, ", got ", value.Repr());
  } else {
    Fail(what, " must be at most ", range.maximum, ", got ", value.Repr());
  }
  return range.minimum;
}

std::string Options::Text(std::string_view name) {
  const Value* const value = Find(name);
  if (value == nullptr) return {};
  if (const auto* text = value->As<std::string>()) return *text;
  FailType(name, "a string", *value);
  return {};
}

size_t Options::Choice(std::string_view name, const Names& choices) {
  const Value* const value = Find(name);
  return value == nullptr ? 0 : CheckChoice(name, *value, choices);
}

size_t Options::CheckChoice(std::string_view what, const Value& value, const Names& choices) {
  if (const auto* text = value.As<std::string>()) {
    const auto found = std::find(choices.begin(), choices.end(), *text);
    if (found != choices.end()) return found - choices.begin();
  }
  std::string listed;
  for (const std::string_view choice : choices) {
    listed += Cat(listed.empty() ? "" : ", ", Value(std::string(choice)).Repr());
  }
  Fail(what, " must be one of ", listed, "; got ", value.Repr());
  return 0;
}

std::vector<std::string> Options::Texts(std::string_view name) {
  const Value* const value = Find(name);
  if (value == nullptr) return {};
  if (const auto* text = value->As<std::string>()) return {*text};
  if (const auto* list = value->As<Value::List>()) {
    std::vector<std::string> texts;
    for (const Value& item : *list) {
      if (const auto* text = item.As<std::string>()) texts.push_back(*text);
    }
    if (texts.size() == list->size()) return texts;
  }
  FailType(name, "a list of names", *value);
  return {};
}

int64_t Options::Timeout(std::string_view name) {
  const Value& value = Get(name);
  double seconds = INFINITY;
  if (const auto* whole = value.As<int64_t>()) {
    seconds = static_cast<double>(*whole);
  } else if (const auto* real = value.As<double>()) {
    seconds = *real;
  } else if (!value.is_none()) {
    FailType(name, "a number of seconds", value);
  }
  if (!(seconds >= 0)) Fail(name, " must be at least 0, got ", value.Repr());
  return seconds >= 0 && seconds * 1e9 < 0x1p63 ? std::llrint(seconds * 1e9) : INT64_MAX;
}

void Options::ForEach(std::string_view name, const std::function<void(Options&)>& read) {
  const Value& value = Get(name);
  const auto* list = value.As<Value::List>();
  if (list == nullptr) return FailType(name, "a list", value);
  for (const Value& item : *list) {
    Options options(item);
    read(options);
    Check(options.Finish());
  }
}

std::optional<bool> Options::OptionalFlag(std::string_view name) {
  return Get(name).is_none() ? std::nullopt : std::optional(Flag(name));
}

std::optional<int64_t> Options::OptionalInteger(std::string_view name, Range range) {
  return Get(name).is_none() ? std::nullopt : std::optional(Integer(name, range));
}

std::optional<size_t> Options::OptionalChoice(std::string_view name, const Names& choices) {
  return Get(name).is_none() ? std::nullopt : std::optional(Choice(name, choices));
}

void Options::Check(const Status& status) {
  if (status_.ok()) status_ = status;
}

void Options::FailType(std::string_view what, std::string_view expected, const Value& found) {
  Check({Code::kWrongType, Cat(what, " must be ", expected, ", got ", found.Repr())});
}

Status Options::Finish() {
  const auto* dict = dict_.As<Value::Dict>();
  if (dict == nullptr) return InvalidArgument("the options are not a dict: ", dict_.Repr());
  for (const auto& [name, value] : *dict) {
    if (read_.count(name) > 0) continue;
    Fail("there is no option ", Quoted(name),
         "; if a newer release of tensorflow-ext saved this, upgrade it");
  }
  return status_;
}

}  // namespace tfext
