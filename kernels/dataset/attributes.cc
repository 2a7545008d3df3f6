#include "kernels/dataset/attributes.h"

#include "kernels/core/batch/type.h"

namespace tfext {
namespace {

Value NameOfType(int number) {
  for (const batch::TypeFacts& facts : batch::kTypes) {
    if (static_cast<int>(facts.type) == number) return std::string(facts.name);
  }
  return tf::DataTypeString(static_cast<tf::DataType>(number));
}

Value ValueOf(const tf::AttrValue& attribute) {
  if (attribute.has_s()) return std::string(attribute.s());
  if (attribute.has_i()) return int64_t{attribute.i()};
  if (attribute.has_b()) return attribute.b();
  if (attribute.has_type()) return NameOfType(attribute.type());
  Value::List list;
  for (const auto& text : attribute.list().s()) list.emplace_back(std::string(text));
  for (const int64_t number : attribute.list().i()) list.emplace_back(number);
  for (const int type : attribute.list().type()) list.push_back(NameOfType(type));
  for (const auto& shape : attribute.list().shape()) {
    Value::List sizes;
    for (const auto& dimension : shape.dim()) sizes.emplace_back(int64_t{dimension.size()});
    list.emplace_back(std::move(sizes));
  }
  return list;
}

}  // namespace

Value AttributesOf(const tf::NodeDef& node) {
  Value::Dict attributes;
  for (const auto& [name, value] : node.attr()) attributes.emplace_back(name, ValueOf(value));
  return attributes;
}

}  // namespace tfext
