#include "python/arrays.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

namespace tfext {
namespace {

py::dtype DtypeOf(batch::Type type) {
  // Guarded by the GIL, and never freed.
  static std::array<PyObject*, 32> known{};
  PyObject*& dtype = known.at(static_cast<size_t>(type));
  if (dtype == nullptr) {
    const py::module_ arrays = py::module_::import("tensorflow_ext._src.base.conversion");
    dtype = arrays.attr("numpy_dtype")(batch::NameOf(type)).release().ptr();
  }
  return py::reinterpret_borrow<py::dtype>(dtype);
}

// py::array's constructor would allocate three vectors on its way to this call.
py::array Uninitialized(const batch::Array& like) {
  const auto& numpy = py::detail::npy_api::get();
  PyObject* const array = numpy.PyArray_NewFromDescr_(
      numpy.PyArray_Type_, DtypeOf(like.type).release().ptr(), static_cast<int>(like.shape.size()),
      like.shape.data(), nullptr, nullptr, 0, nullptr);
  if (array == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::array>(array);
}

py::array ToStrings(const batch::Array& strings) {
  py::array array(DtypeOf(strings.type), strings.shape);
  auto* const objects = static_cast<PyObject**>(array.mutable_data());
  const auto* const views = static_cast<const std::string_view*>(strings.data);
  for (ssize_t i = 0, size = array.size(); i < size; ++i) {
    PyObject* const bytes =
        PyBytes_FromStringAndSize(views[i].data(), static_cast<ssize_t>(views[i].size()));
    if (bytes == nullptr) throw py::error_already_set();
    Py_XSETREF(objects[i], bytes);
  }
  return array;
}

py::array ToNumbers(batch::Array& numbers) {
  if (numbers.owner == nullptr) {
    const size_t size = batch::CountElements(numbers.shape) * batch::SizeOf(numbers.type);
    py::array copy = Uninitialized(numbers);
    std::copy_n(static_cast<const char*>(numbers.data), size,
                static_cast<char*>(copy.mutable_data()));
    return copy;
  }
  using Owner = std::shared_ptr<void>;
  const py::capsule owner(new Owner(std::move(numbers.owner)),
                          [](void* held) { delete static_cast<Owner*>(held); });
  return {DtypeOf(numbers.type), numbers.shape, numbers.data, owner};
}

}  // namespace

py::list ToNumpy(batch::Batch& batch) {
  std::vector<batch::Array>& arrays = static_cast<batch::ArrayBatch&>(batch).arrays;
  py::list list(arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    const bool is_text = arrays[i].type == batch::Type::kString;
    list[i] = is_text ? ToStrings(arrays[i]) : ToNumbers(arrays[i]);
  }
  return list;
}

}  // namespace tfext
