#ifndef KERNELS_FILE_SYSTEMS_H_
#define KERNELS_FILE_SYSTEMS_H_

#include "kernels/core/base/file.h"

namespace tfext {

// Local paths, and every URL scheme that is registered with TensorFlow.
const FileSystem& TensorFlowFileSystems();

}  // namespace tfext

#endif  // KERNELS_FILE_SYSTEMS_H_
