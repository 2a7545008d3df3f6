#include <chrono>

#include "python/binding.h"

namespace tfext {

py::str Text(const std::string& bytes) {
  PyObject* text =
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), static_cast<ssize_t>(bytes.size()));
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

py::list Texts(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(Text(text));
  return list;
}

void Check(const Status& status) {
  if (status.ok()) return;
  const py::module_ errors = py::module_::import("tensorflow_ext.errors");
  const py::str message = Text(status.message());
  py::object error;
  if (status.error_number() != 0) {
    error = errors.attr("os_error")(status.error_number(), message);
  } else if (status.code() == Code::kResourceExhausted) {
    error = py::handle(PyExc_MemoryError)(message);
  } else {
    error =
        errors.attr(status.code() == Code::kDataLoss ? "DamagedDataError" : "DataError")(message);
  }
  PyErr_SetObject(py::type::handle_of(error).ptr(), error.ptr());
  throw py::error_already_set();
}

void CheckArguments(const Status& status) {
  if (status.ok()) return;
  PyErr_SetObject(status.code() == Code::kWrongType ? PyExc_TypeError : PyExc_ValueError,
                  Text(status.message()).ptr());
  throw py::error_already_set();
}

io::Progress ProgressTo(py::handle callback) {
  constexpr auto kInterval = std::chrono::milliseconds(50);
  return [callback, kInterval, due = Clock::now() + kInterval](uint64_t bytes) mutable {
    if (Clock::now() < due) return Status();
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!callback.is_none()) callback(bytes);
    due = Clock::now() + kInterval;
    return Status();
  };
}

}  // namespace tfext

PYBIND11_MODULE(_native, module) {
  tfext::BindArguments(module);
  tfext::BindArrowDecoder(module);
  tfext::BindDatasets(module);
  tfext::BindFileSystems(module);
  tfext::BindInspection(module);
  tfext::BindManifests(module);
  tfext::BindPackets(module);
  tfext::BindTables(module);
  tfext::BindWriter(module);
}
