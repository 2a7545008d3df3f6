#include <vector>

#include "ops/file_dataset_op.h"

namespace {

using tensorflow::shape_inference::InferenceContext;
using tensorflow::shape_inference::ShapeHandle;

// The last input is the batch, or a single item.
absl::Status StatedShapes(InferenceContext* c) {
  bool single = false;
  std::vector<tensorflow::PartialTensorShape> shapes;
  TF_RETURN_IF_ERROR(c->GetAttr("single", &single));
  TF_RETURN_IF_ERROR(c->GetAttr("output_shapes", &shapes));
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(c->num_inputs() - 1), single ? 0 : 1, &shape));
  if (static_cast<int>(shapes.size()) != c->num_outputs()) {
    return absl::InvalidArgumentError("output_shapes and output_types differ in length");
  }
  for (int i = 0; i < c->num_outputs(); ++i) {
    TF_RETURN_IF_ERROR(c->MakeShapeFromPartialTensorShape(shapes[i], &shape));
    c->set_output(i, shape);
  }
  return {};
}

}  // namespace

// Each list has an entry for each field: see FieldSpec in kernels/core/record/schema.h. A field's
// outputs are its values, and then its row splits or true shapes.
#define TFEXT_SCHEMA_ATTRS                                                        \
  Attr("names: list(string) >= 1")                                                \
      .Attr("keys: list(string)")                                                 \
      .Attr("dtypes: list(type)")                                                 \
      .Attr("shapes: list(shape)")                                                \
      .Attr("encodings: list({'auto', 'tensor', 'list', 'raw'})")                 \
      .Attr("sections: list({'any', 'features', 'feature_lists'})")               \
      .Attr("defaults: list(string)")                                             \
      .Attr("layouts: list({'ragged', 'padded', 'padded_with_shapes', 'exact'})") \
      .Attr("pad_shapes: list(shape)")                                            \
      .Attr("pad_to_multiple: int >= 1")

#define TFEXT_PARSED_OUTPUTS                   \
  TFEXT_SCHEMA_ATTRS.Attr("single: bool")      \
      .Attr("output_types: list(type) >= 1")   \
      .Attr("output_shapes: list(shape) >= 1") \
      .Output("outputs: output_types")         \
      .SetShapeFn(StatedShapes)

REGISTER_OP("TfExt>ParseRecords").Input("serialized: string").TFEXT_PARSED_OUTPUTS;

REGISTER_OP("TfExt>GatherRecords")
    .Input("dataset: variant")
    .Input("indices: int64")
    .TFEXT_PARSED_OUTPUTS;

// `counts` and `index_paths` have an entry for each file, unless `resolve` is set. `identity` names
// the epoch counter. An `epochs` of -1 is endless.
TFEXT_REGISTER_FILE_DATASET("TfExt>RecordDataset")
    .Input("counts: int64")
    .Input("index_paths: string")
    .Input("identity: string")
    .Attr("schema_origin: {'stated', 'guessed', 'guessed_keys'}")
    .Attr("has_length: bool")
    .Attr("shuffle: bool")
    .Attr("seed: int")
    .Attr("epochs: int >= -1")
    .Attr("first_epoch: int >= 0")
    .TFEXT_SCHEMA_ATTRS;
