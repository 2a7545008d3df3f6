// What kernels ask of the Python that loaded them, in cases too rare for speed to matter.
//
// A py_function would tie a graph to one process. With these, the graph stays free of Python, so it
// can be saved, snapshot and sent to tf.data service. tensorflow_ext/_src/tfdata/hooks.py answers.

#ifndef KERNELS_DATASET_PYTHON_HOOKS_H_
#define KERNELS_DATASET_PYTHON_HOOKS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"

namespace tfext {

struct Picture {
  int64_t height = 0;
  int64_t width = 0;
  std::string rgb;
};

// Fails with kDataLoss if the file is to blame. The message is empty if Pillow knows no such
// format.
Status DecodeWithPillow(std::string_view file, Picture* picture);

// Whether an op that waits for a stream should return, now that SIGINT has come.
bool InterruptEndsWait();

}  // namespace tfext

#endif  // KERNELS_DATASET_PYTHON_HOOKS_H_
