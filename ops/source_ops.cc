// The ops that serve every source. `options` is a dict in CBOR that the core reads, so a new source
// or option changes nothing here.

#include "ops/stated_shapes.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"

// With `resolve`, the names may be patterns or directories. `metadata` is tf.data's message with a
// name that is unique to this dataset. It identifies the report, the count of epochs and the owner
// of a stream. tf.data leaves this attribute out when it compares graphs, as `snapshot` does.
// kernels/dataset/packing.h explains `packing`.
REGISTER_OP("TfExt>SourceDataset")
    .Input("filenames: string")
    .Input("options: string")
    .Output("handle: variant")
    .Attr("resolve: bool")
    .Attr("metadata: string = ''")
    .Attr("packing: list(string) = []")
    .Attr("output_types: list(type) >= 1")
    .Attr("output_shapes: list(shape) >= 1")
    .SetIsStateful()
    .SetShapeFn(tensorflow::shape_inference::ScalarShape);

// The tensors of the ragged and sparse parts of an element, in the order that `packing` has them.
REGISTER_OP("TfExt>Unpack")
    .Input("parts: N * variant")
    .Output("tensors: output_types")
    .Attr("N: int >= 1")
    .Attr("output_types: list(type) >= 1")
    .SetShapeFn(tensorflow::shape_inference::UnknownShape);

// What this process has reported for the dataset with that metadata, in CBOR.
REGISTER_OP("TfExt>SourceReport")
    .Input("metadata: string")
    .Output("report: string")
    .SetIsStateful()
    .SetShapeFn(tensorflow::shape_inference::ScalarShape);

// Parses strings as a source with these options would parse its rows.
REGISTER_OP("TfExt>ParseRows")
    .Input("rows: string")
    .Output("outputs: output_types")
    .Attr("options: string")
    .Attr("single: bool")
    .Attr("output_types: list(type) >= 1")
    .Attr("output_shapes: list(shape) >= 1")
    .SetShapeFn(tfext::StatedShapes);

// Reads a source's rows by position.
REGISTER_OP("TfExt>GatherRows")
    .Input("dataset: variant")
    .Input("indices: int64")
    .Output("outputs: output_types")
    .Attr("single: bool")
    .Attr("output_types: list(type) >= 1")
    .Attr("output_shapes: list(shape) >= 1")
    .SetShapeFn(tfext::StatedShapes);
