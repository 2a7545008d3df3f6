#ifndef PYTHON_ARRAYS_H_
#define PYTHON_ARRAYS_H_

#include <pybind11/numpy.h>

#include "kernels/core/batch/array_sink.h"
#include "python/binding.h"

namespace tfext {

// A batch of an ArraySink as a list of NumPy arrays. Numbers share the batch's memory, and strings
// become `bytes` in an object array.
py::list ToNumpy(batch::Batch& batch);

}  // namespace tfext

#endif  // PYTHON_ARRAYS_H_
