// Points a FeatureValue at the memory of a Python object.

#ifndef PYTHON_SAMPLE_VALUES_H_
#define PYTHON_SAMPLE_VALUES_H_

#include <pybind11/numpy.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/core/record/example/example_encoder.h"
#include "python/binding.h"

namespace tfext {

// For an array that sample_columns.py has checked and converted.
inline void PointAt(const py::array& array, record::FeatureValue* feature) {
  const bool strings = feature->dtype->kind == record::TypeKind::kString;
  const bool fits =
      strings ? array.dtype().kind() == 'O' : array.itemsize() == feature->dtype->size;
  if (!fits || (array.flags() & py::array::c_style) == 0) {
    throw py::type_error("an array is not contiguous, or not of its column's type");
  }
  feature->shape.assign(array.shape(), array.shape() + array.ndim());
  if (!strings) {
    feature->numbers = {static_cast<const char*>(array.data()),
                        static_cast<size_t>(array.nbytes())};
    return;
  }
  feature->strings.clear();
  const auto* const objects = static_cast<PyObject* const*>(array.data());
  for (ssize_t i = 0; i < array.size(); ++i) {
    if (!PyBytes_Check(objects[i])) throw py::type_error("a string is not bytes");
    feature->strings.emplace_back(PyBytes_AS_STRING(objects[i]), PyBytes_GET_SIZE(objects[i]));
  }
}

// Recognises the values of a column that can be stored just as they are. Types must match exactly:
// subclasses, conversions and every error are left to sample_columns.py.
class UsualValue {
 public:
  using Shape = std::vector<std::optional<int64_t>>;

  UsualValue(const py::dtype& dtype, Shape shape)
      : dtype_(dtype),
        shape_(std::move(shape)),
        array_type_(py::module_::import("numpy").attr("ndarray")),
        scalar_type_(dtype.attr("type")) {}

  // `value` must stay alive while `feature` is used.
  bool Take(py::handle value, record::FeatureValue* feature) {
    const py::handle type = py::type::handle_of(value);
    const bool strings = feature->dtype->kind == record::TypeKind::kString;
    if (type.is(array_type_)) {
      return !strings && TakeArray(py::reinterpret_borrow<py::array>(value), feature);
    }
    if (!shape_.empty()) return false;
    feature->shape.clear();
    if (strings) return TakeString(value.ptr(), feature);
    if (!type.is(scalar_type_)) return TakeNumber(value.ptr(), feature);
    scalar_ = py::array::ensure(value);
    return scalar_ && TakeArray(py::reinterpret_borrow<py::array>(scalar_), feature);
  }

  bool HasType(const py::array& array) const {
    // An array that came through pickle has an equal dtype, but not the same object.
    const py::dtype dtype = array.dtype();
    return (dtype.is(dtype_) || dtype.equal(dtype_)) && (array.flags() & py::array::c_style) != 0;
  }

  bool HasShape(const ssize_t* sizes, size_t rank) const {
    return std::equal(shape_.begin(), shape_.end(), sizes, sizes + rank,
                      [](const auto& wanted, ssize_t size) { return !wanted || wanted == size; });
  }

  static bool TakeString(PyObject* value, record::FeatureValue* feature) {
    const char* bytes = nullptr;
    Py_ssize_t size = 0;
    if (PyBytes_CheckExact(value)) {
      bytes = PyBytes_AS_STRING(value);
      size = PyBytes_GET_SIZE(value);
    } else if (PyUnicode_CheckExact(value)) {
      bytes = PyUnicode_AsUTF8AndSize(value, &size);
      if (bytes == nullptr) PyErr_Clear();
    }
    if (bytes == nullptr) return false;
    feature->strings.assign(1, {bytes, static_cast<size_t>(size)});
    return true;
  }

 private:
  bool TakeArray(const py::array& array, record::FeatureValue* feature) const {
    if (!HasType(array) || !HasShape(array.shape(), array.ndim())) return false;
    PointAt(array, feature);
    __builtin_prefetch(array.data());
    return true;
  }

  bool TakeNumber(PyObject* value, record::FeatureValue* feature) {
    if (PyLong_CheckExact(value) && feature->dtype->name == "int64") {
      int overflow = 0;
      Store<int64_t>(PyLong_AsLongLongAndOverflow(value, &overflow), number_);
      if (overflow != 0) return false;
    } else if (PyFloat_CheckExact(value) && feature->dtype->name == "float64") {
      Store(PyFloat_AS_DOUBLE(value), number_);
    } else {
      return false;
    }
    feature->numbers = {number_, sizeof number_};
    return true;
  }

  py::dtype dtype_;
  Shape shape_;
  py::object array_type_;
  py::object scalar_type_;
  // The last scalar's bytes.
  py::object scalar_;
  char number_[8] = {};
};

// The same for the rows of a batch: an array, or a tuple of a ragged batch's values and row splits.
class UsualRows {
 public:
  // `usual` must outlive this.
  bool Open(const py::object& batch, ssize_t rows, const UsualValue& usual) {
    usual_ = &usual;
    const bool is_ragged = PyTuple_CheckExact(batch.ptr());
    const py::object values = is_ragged ? batch[py::int_(0)] : batch;
    if (!py::isinstance<py::array>(values)) return false;
    values_ = py::reinterpret_borrow<py::array>(values);
    if (!usual.HasType(values_) || values_.ndim() == 0) return false;
    if (is_ragged) splits_ = batch[py::int_(1)].cast<std::vector<ssize_t>>();
    shape_.assign(values_.shape() + (is_ragged ? 0 : 1), values_.shape() + values_.ndim());
    item_bytes_ = values_.shape(0) == 0 ? 0 : values_.nbytes() / values_.shape(0);
    return is_ragged ? static_cast<ssize_t>(splits_.size()) > rows : values_.shape(0) >= rows;
  }

  // Each call must get the same `feature`.
  bool Take(ssize_t row, record::FeatureValue* feature) {
    ssize_t first = row;
    ssize_t count = 1;
    if (!splits_.empty()) {
      first = splits_[row];
      if (first < 0 || splits_[row + 1] < first || splits_[row + 1] > values_.shape(0))
        return false;
      shape_[0] = count = splits_[row + 1] - first;
    }
    // All rows of a dense batch have one shape.
    if (!splits_.empty() || !has_taken_) {
      if (!usual_->HasShape(shape_.data(), shape_.size())) return false;
      feature->shape.assign(shape_.begin(), shape_.end());
      has_taken_ = true;
    }
    const char* const bytes = static_cast<const char*>(values_.data()) + first * item_bytes_;
    if (feature->dtype->kind == record::TypeKind::kString) {
      return shape_.empty() && UsualValue::TakeString(Load<PyObject*>(bytes), feature);
    }
    feature->numbers = {bytes, static_cast<size_t>(count * item_bytes_)};
    return true;
  }

 private:
  const UsualValue* usual_ = nullptr;
  py::array values_;
  std::vector<ssize_t> splits_;
  // Of a row.
  std::vector<ssize_t> shape_;
  ssize_t item_bytes_ = 0;
  bool has_taken_ = false;
};

}  // namespace tfext

#endif  // PYTHON_SAMPLE_VALUES_H_
