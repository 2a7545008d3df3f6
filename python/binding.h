// What the parts of tensorflow_ext._native share. tensorflow_ext/_native.pyi documents the module.

#ifndef PYTHON_BINDING_H_
#define PYTHON_BINDING_H_

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>

#include "kernels/core/base/status.h"
#include "kernels/core/base/value.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"

namespace tfext {

namespace py = ::pybind11;

// Raises a failure as OSError, MemoryError, DamagedDataError or DataError. Needs the GIL.
void Check(const Status& status);
// The same for a bad argument, as TypeError or ValueError.
void CheckArguments(const Status& status);

// What is not None, a bool, number, string, list, tuple or dict becomes Value::Foreign.
Value ToValue(py::handle object);
py::object FromValue(const Value& value);

// Runs `work`, which returns a Status, without the GIL.
template <typename Work>
void RunUnlocked(const Work& work) {
  Status status;
  {
    const py::gil_scoped_release unlocked;
    status = work();
  }
  Check(status);
}

// Decodes as Python decodes file names, so any bytes will do.
py::str Text(const std::string& bytes);
py::list Texts(const std::vector<std::string>& texts);

// Local paths, and URLs through tensorflow_ext._src.remote or else tensorflow_ext._src.tfdata.urls.
// It takes the GIL for those.
const io::FileSystem& PythonFileSystems();
// The same with a dataset's option `store`.
const io::FileSystem& PythonFileSystemsOf(const std::string& store);

// Now and then takes the GIL, lets Ctrl-C through, and calls `callback` unless that is None.
// `callback` must outlive the result.
io::Progress ProgressTo(py::handle callback);

void BindArguments(py::module_& module);
void BindArrowDecoder(py::module_& module);
void BindDatasets(py::module_& module);
void BindFileSystems(py::module_& module);
void BindInspection(py::module_& module);
void BindManifests(py::module_& module);
void BindPackets(py::module_& module);
void BindTables(py::module_& module);
void BindWriter(py::module_& module);

}  // namespace tfext

#endif  // PYTHON_BINDING_H_
