#include <pybind11/numpy.h>

#include <tuple>

#include "kernels/core/record/part_writer.h"
#include "python/binding.h"

namespace tfext {
namespace {

// Not for concurrent use: RecordWriter holds a lock around it.
class PythonPartWriter {
 public:
  // A key, the name of its dtype, and whether it is stored as a tensor.
  using Column = std::tuple<std::string, std::string, bool>;

  PythonPartWriter(const std::string& path, std::vector<Column> columns, bool gzip,
                   uint64_t max_bytes)
      : columns_(std::move(columns)), max_bytes_(max_bytes) {
    for (const auto& [key, dtype, as_tensor] : columns_) {
      FeatureValue& feature = features_.emplace_back();
      feature.key = key;
      feature.dtype = DTypeByName(dtype);
      feature.as_tensor = as_tensor;
      if (feature.dtype == nullptr) throw py::type_error("records cannot hold " + dtype);
    }
    RunUnlocked([&] { return writer_.Open(path, gzip); });
  }

  bool Add(const std::vector<py::array>& arrays) {
    if (arrays.size() != features_.size()) throw py::value_error("one array a column is needed");
    for (size_t i = 0; i < arrays.size(); ++i) PointAt(arrays[i], &features_[i]);
    // Copying with the GIL held keeps other threads from changing an array meanwhile.
    bool added = false;
    Check(writer_.Add(features_, max_bytes_, &added));
    if (writer_.wants_flush()) RunUnlocked([this] { return writer_.Flush(); });
    return added;
  }

  py::tuple Finish() {
    RunUnlocked([this] { return writer_.Finish(); });
    return py::make_tuple(writer_.records(), writer_.stored_bytes());
  }

 private:
  static void PointAt(const py::array& array, FeatureValue* feature) {
    const bool strings = feature->dtype->kind == TypeKind::kString;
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

  std::vector<Column> columns_;
  uint64_t max_bytes_;
  std::vector<FeatureValue> features_;
  PartWriter writer_;
};

}  // namespace

void BindWriter(py::module_& module) {
  py::class_<PythonPartWriter>(module, "PartWriter")
      .def(py::init<const std::string&, std::vector<PythonPartWriter::Column>, bool, uint64_t>())
      .def("add", &PythonPartWriter::Add)
      .def("finish", &PythonPartWriter::Finish);
}

}  // namespace tfext
