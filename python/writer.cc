#include <pybind11/numpy.h>

#include <chrono>
#include <tuple>

#include "kernels/core/base/clock.h"
#include "kernels/core/record/write/part_writer.h"
#include "python/binding.h"
#include "python/sample_values.h"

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
      record::FeatureValue& feature = features_.emplace_back();
      feature.key = key;
      keys_.emplace_back(key);
      feature.dtype = record::DTypeByName(dtype);
      feature.as_tensor = as_tensor;
      if (feature.dtype == nullptr) throw py::type_error("records cannot hold " + dtype);
    }
    RunUnlocked([&] { return writer_.Open(path, gzip); });
  }

  bool Add(const std::vector<py::array>& arrays) {
    if (arrays.size() != features_.size()) throw py::value_error("one array a column is needed");
    for (size_t i = 0; i < arrays.size(); ++i) PointAt(arrays[i], &features_[i]);
    return AddFeatures();
  }

  void Expect(const std::vector<std::pair<py::dtype, UsualValue::Shape>>& columns) {
    if (columns.size() != features_.size()) throw py::value_error("one entry a column is needed");
    usual_.clear();
    for (const auto& [dtype, shape] : columns) usual_.emplace_back(dtype, shape);
  }

  bool AddIfUsual(py::handle sample) {
    std::vector<py::object> values;
    return TakeIfUsual(sample, &values) && AddFeatures();
  }

  // Adds an iterator's samples for a moment. If it meets one that is not usual, or cannot be added,
  // it stops and returns that.
  py::list AddUsualSamples(const py::object& iterator) {
    py::list left;
    std::vector<py::object> values;
    for (const auto until = Clock::now() + std::chrono::milliseconds(50); Clock::now() < until;) {
      values.clear();
      const auto sample = py::reinterpret_steal<py::object>(PyIter_Next(iterator.ptr()));
      if (!sample && PyErr_Occurred() != nullptr) throw py::error_already_set();
      if (!sample) break;
      bool added = false;
      if (!TakeIfUsual(sample, &values) || !writer_.Add(features_, max_bytes_, &added).ok() ||
          !added) {
        left.append(sample);
        break;
      }
      FlushIfDue();
    }
    return left;
  }

  // Adds rows from `first` on for as long as they are usual.
  void AddUsualRows(const py::dict& batch, ssize_t first, ssize_t end) {
    if (usual_.empty() || batch.size() != usual_.size()) return;
    std::vector<UsualRows> columns(usual_.size());
    for (size_t i = 0; i < usual_.size(); ++i) {
      if (!batch.contains(keys_[i]) || !columns[i].Open(batch[keys_[i]], end, usual_[i])) return;
    }
    for (; first < end; ++first) {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (!columns[i].Take(first, &features_[i])) return;
      }
      if (!AddFeatures()) return;
    }
  }

  int64_t records() const { return writer_.records(); }

  py::tuple Finish() {
    RunUnlocked([this] { return writer_.Finish(); });
    return py::make_tuple(writer_.records(), writer_.stored_bytes());
  }

 private:
  // Points the features at a sample's values, which `values` keeps alive.
  bool TakeIfUsual(py::handle sample, std::vector<py::object>* values) {
    if (usual_.empty() || !PyDict_CheckExact(sample.ptr()) ||
        static_cast<size_t>(PyDict_GET_SIZE(sample.ptr())) != usual_.size()) {
      return false;
    }
    // Samples that were made earlier have left the cache, and each lookup would wait by itself.
    PyObject* key = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(sample.ptr(), &at, &key, &item) != 0;) {
      for (const void* object : {key, item}) {
        __builtin_prefetch(object);
        __builtin_prefetch(static_cast<const char*>(object) + 64);
      }
    }
    values->reserve(usual_.size());
    for (size_t i = 0; i < usual_.size(); ++i) {
      PyObject* const value = PyDict_GetItem(sample.ptr(), keys_[i].ptr());
      if (value == nullptr) return false;
      values->push_back(py::reinterpret_borrow<py::object>(value));
      if (!usual_[i].Take(value, &features_[i])) return false;
    }
    return true;
  }

  bool AddFeatures() {
    // Copying with the GIL held keeps other threads from changing an array meanwhile.
    bool added = false;
    Check(writer_.Add(features_, max_bytes_, &added));
    FlushIfDue();
    return added;
  }

  void FlushIfDue() {
    if (writer_.wants_flush()) RunUnlocked([this] { return writer_.Flush(); });
  }

  std::vector<Column> columns_;
  uint64_t max_bytes_;
  std::vector<record::FeatureValue> features_;
  std::vector<py::str> keys_;
  std::vector<UsualValue> usual_;
  record::PartWriter writer_;
};

py::bytes TensorProtoOf(const py::array& array, const std::string& dtype) {
  record::FeatureValue value;
  value.dtype = record::DTypeByName(dtype);
  if (value.dtype == nullptr) throw py::type_error("records cannot hold " + dtype);
  PointAt(array, &value);
  return record::EncodeTensor(value);
}

}  // namespace

void BindWriter(py::module_& module) {
  module.def("encode_tensor", TensorProtoOf);
  py::class_<PythonPartWriter>(module, "PartWriter")
      .def(py::init<const std::string&, std::vector<PythonPartWriter::Column>, bool, uint64_t>())
      .def("add", &PythonPartWriter::Add)
      .def("expect", &PythonPartWriter::Expect)
      .def("add_if_usual", &PythonPartWriter::AddIfUsual)
      .def("add_usual_samples", &PythonPartWriter::AddUsualSamples)
      .def("add_usual_rows", &PythonPartWriter::AddUsualRows)
      .def("records", &PythonPartWriter::records)
      .def("finish", &PythonPartWriter::Finish);
}

}  // namespace tfext
