// What the parts of tensorflow_ext._native share. tensorflow_ext/_native.pyi documents the module.

#ifndef PYTHON_BINDING_H_
#define PYTHON_BINDING_H_

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>

#include "kernels/core/base/file.h"
#include "kernels/core/base/input_stream.h"
#include "kernels/core/base/status.h"

namespace tfext {

namespace py = ::pybind11;

// Raises a failure as OSError, DamagedDataError or DataError. Needs the GIL.
void Check(const Status& status);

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

// Local paths, and URLs through tensorflow_ext._urls. It takes the GIL for those.
const FileSystem& PythonFileSystems();

// Now and then takes the GIL, lets Ctrl-C through, and calls `callback` unless that is None.
// `callback` must outlive the result.
Progress ProgressTo(py::handle callback);

void BindInspection(py::module_& module);
void BindText(py::module_& module);
void BindWriter(py::module_& module);

}  // namespace tfext

#endif  // PYTHON_BINDING_H_
