#ifndef KERNELS_CORE_SOURCES_REGISTRY_H_
#define KERNELS_CORE_SOURCES_REGISTRY_H_

#include <memory>

#include "kernels/core/base/value.h"
#include "kernels/core/engine/dataset.h"

namespace tfext::sources {

// Makes a dataset from a dict of options, in which `source` names the kind. It is how both edges
// reach every format.
Status NewDataset(const Value& options, std::unique_ptr<engine::Dataset>* dataset);

}  // namespace tfext::sources

#endif  // KERNELS_CORE_SOURCES_REGISTRY_H_
