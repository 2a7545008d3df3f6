// Saved graphs may hold the ops of ops/released_ops.cc, which have an attribute for each option.
// This turns those into today's options, so that the same kernels serve them. It never changes.

#ifndef KERNELS_DATASET_RELEASED_OPS_H_
#define KERNELS_DATASET_RELEASED_OPS_H_

#include <string_view>

#include "kernels/core/base/value.h"

namespace tfext {

// `more` holds options that came as inputs.
Value OptionsOfReleasedOp(std::string_view op, const Value& attributes, Value::Dict more = {});

}  // namespace tfext

#endif  // KERNELS_DATASET_RELEASED_OPS_H_
