#ifndef OPS_FILE_DATASET_OP_H_
#define OPS_FILE_DATASET_OP_H_

#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"

// What every file source has. A batch_size of 0 means single elements. Saved graphs hold these
// signatures, so a later attribute needs a default.
#define TFEXT_REGISTER_FILE_DATASET(name)      \
  REGISTER_OP(name)                            \
      .Input("filenames: string")              \
      .Output("handle: variant")               \
      .Attr("resolve: bool")                   \
      .Attr("batch_size: int >= 0")            \
      .Attr("drop_remainder: bool")            \
      .Attr("shard_index: int >= 0")           \
      .Attr("shard_count: int >= 1")           \
      .Attr("on_error: {'raise', 'skip'}")     \
      .Attr("output_types: list(type) >= 1")   \
      .Attr("output_shapes: list(shape) >= 1") \
      .SetIsStateful()                         \
      .SetShapeFn(::tensorflow::shape_inference::ScalarShape)

#endif  // OPS_FILE_DATASET_OP_H_
