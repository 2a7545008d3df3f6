#ifndef KERNELS_DATASET_FILE_SYSTEMS_H_
#define KERNELS_DATASET_FILE_SYSTEMS_H_

#include "kernels/core/io/file.h"

namespace tfext {

// Local paths, and every URL scheme that is registered with TensorFlow.
const io::FileSystem& TensorFlowFileSystems();

}  // namespace tfext

#endif  // KERNELS_DATASET_FILE_SYSTEMS_H_
