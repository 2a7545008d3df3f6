#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace {

using tensorflow::shape_inference::InferenceContext;
using tensorflow::shape_inference::ShapeHandle;

absl::Status ImageShapes(InferenceContext* c) {
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;
  TF_RETURN_IF_ERROR(c->GetAttr("height", &height));
  TF_RETURN_IF_ERROR(c->GetAttr("width", &width));
  TF_RETURN_IF_ERROR(c->GetAttr("channels", &channels));
  const bool has_size = height > 0 && width > 0;
  ShapeHandle paths;
  ShapeHandle images;
  TF_RETURN_IF_ERROR(has_size ? c->WithRankAtMost(c->input(0), 1, &paths)
                              : c->WithRank(c->input(0), 0, &paths));
  const ShapeHandle image = has_size ? c->MakeShape({height, width, channels})
                                     : c->MakeShape({c->UnknownDim(), c->UnknownDim(), channels});
  TF_RETURN_IF_ERROR(c->Concatenate(paths, image, &images));
  c->set_output(0, images);
  c->set_output(1, paths);
  return {};
}

}  // namespace

// Yields (epoch, step) for each step of one epoch. Each iteration is the next epoch of the counter
// that `identity` names, or if that is empty `metadata`, which a snapshot's fingerprint leaves out.
// A `steps` of -1 is endless.
REGISTER_OP("TfExt>EpochStepsDataset")
    .Attr("identity: string")
    .Attr("steps: int >= -1")
    .Attr("first_epoch: int >= 0")
    .Attr("output_types: list(type) >= 1")
    .Attr("output_shapes: list(shape) >= 1")
    .Attr("metadata: string = ''")
    .Output("handle: variant")
    .SetIsStateful()
    .SetShapeFn(tensorflow::shape_inference::ScalarShape);

// Looks `drawn` up in an endless series of permutations of [0, count), one for each pass.
REGISTER_OP("TfExt>PermutedPositions")
    .Input("drawn: int64")
    .Input("count: int64")
    .Input("seed: int64")
    .Input("first_pass: int64")
    .Output("positions: int64")
    .SetShapeFn(tensorflow::shape_inference::UnchangedShape);

// Resizes to `height` and `width`, or else to `shorter_side`, unless they are 0. With `skip`, a bad
// file is reported and gives a black image that is not `readable`. The first form also takes a
// vector of paths.
REGISTER_OP("TfExt>ReadImage")
    .Input("paths: string")
    .Attr("channels: int >= 1")
    .Attr("height: int >= 0")
    .Attr("width: int >= 0")
    .Attr("shorter_side: int >= 0")
    .Attr("skip: bool")
    .Output("images: uint8")
    .Output("readable: bool")
    .SetShapeFn(ImageShapes);
