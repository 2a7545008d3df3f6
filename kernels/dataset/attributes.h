#ifndef KERNELS_DATASET_ATTRIBUTES_H_
#define KERNELS_DATASET_ATTRIBUTES_H_

#include "kernels/core/base/value.h"
#include "kernels/dataset/bridge.h"

namespace tfext {

// An op's attributes as a dict, which the core's Options can read. A type becomes its name, and a
// shape a list of sizes.
Value AttributesOf(const tf::NodeDef& node);

}  // namespace tfext

#endif  // KERNELS_DATASET_ATTRIBUTES_H_
