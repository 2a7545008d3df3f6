#ifndef KERNELS_CORE_BASE_VALUE_H_
#define KERNELS_CORE_BASE_VALUE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "kernels/core/base/status.h"

namespace tfext {

// Plain data as Python has it. Options, manifests and reports cross the edges in this form.
class Value {
 public:
  using List = std::vector<Value>;
  // Keeps its keys in the order in which they were added.
  using Dict = std::vector<std::pair<std::string, Value>>;
  // A Python object that is no plain data. It exists only to be named in an error.
  struct Foreign {
    std::string repr;
  };

  // NOLINTBEGIN(google-explicit-constructor): values are written as literals.
  Value() = default;
  Value(bool flag) : content_(flag) {}
  Value(int64_t number) : content_(number) {}
  Value(double number) : content_(number) {}
  // Any bytes.
  Value(std::string text) : content_(std::move(text)) {}
  Value(const char* text) : content_(std::string(text)) {}
  Value(List list) : content_(std::move(list)) {}
  Value(Dict dict) : content_(std::move(dict)) {}
  Value(Foreign foreign) : content_(std::move(foreign)) {}
  // NOLINTEND(google-explicit-constructor)

  bool is_none() const { return content_.index() == 0; }

  // Null if the value has another type.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&content_);
  }

  // The value under a key. Null if there is none, or this is no dict.
  const Value* Find(std::string_view key) const;

  // As Python would print it.
  std::string Repr() const;

 private:
  std::variant<std::monostate, bool, int64_t, double, std::string, List, Dict, Foreign> content_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_VALUE_H_
