// Converts between Python's plain data and the core's Value.

#include "python/binding.h"

namespace tfext {

Value ToValue(py::handle object) {
  if (object.is_none()) return {};
  if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
  if (PyLong_Check(object.ptr())) {
    int overflow = 0;
    const int64_t number = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    return overflow == 0 ? Value(number) : Value(object.cast<double>());
  }
  if (PyFloat_Check(object.ptr())) return object.cast<double>();
  if (PyBytes_Check(object.ptr())) return object.cast<std::string>();
  if (PyUnicode_Check(object.ptr())) {
    return object.attr("encode")("utf-8", "surrogateescape").cast<std::string>();
  }
  if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    Value::List list;
    for (const py::handle item : object) list.push_back(ToValue(item));
    return list;
  }
  if (!PyDict_Check(object.ptr())) return Value::Foreign{py::repr(object)};
  Value::Dict dict;
  for (const auto& [key, item] : py::reinterpret_borrow<py::dict>(object)) {
    const Value name = ToValue(key);
    const auto* text = name.As<std::string>();
    dict.emplace_back(text != nullptr ? *text : name.Repr(), ToValue(item));
  }
  return dict;
}

py::object FromValue(const Value& value) {
  if (const auto* flag = value.As<bool>()) return py::bool_(*flag);
  if (const auto* number = value.As<int64_t>()) return py::int_(*number);
  if (const auto* number = value.As<double>()) return py::float_(*number);
  if (const auto* text = value.As<std::string>()) {
    PyObject* const decoded =
        PyUnicode_DecodeUTF8(text->data(), static_cast<ssize_t>(text->size()), "surrogateescape");
    if (decoded == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(decoded);
  }
  if (const auto* items = value.As<Value::List>()) {
    py::list list;
    for (const Value& item : *items) list.append(FromValue(item));
    return list;
  }
  const auto* entries = value.As<Value::Dict>();
  if (entries == nullptr) return py::none();
  py::dict dict;
  for (const auto& [key, item] : *entries) dict[FromValue(key)] = FromValue(item);
  return dict;
}

}  // namespace tfext
