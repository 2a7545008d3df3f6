#include <string>
#include <vector>

#include "kernels/core/capture/decode/header_columns.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace {

using tensorflow::shape_inference::InferenceContext;
using tensorflow::shape_inference::ShapeHandle;

// Gives an output the shape of the packets, and a last dimension unless `width` is 0.
absl::Status SetShape(InferenceContext* c, int output, int64_t width) {
  ShapeHandle shape = c->input(0);
  if (width > 0) TF_RETURN_IF_ERROR(c->Concatenate(shape, c->Vector(width), &shape));
  c->set_output(output, shape);
  return {};
}

absl::Status FieldShapes(InferenceContext* c) {
  std::vector<std::string> fields;
  TF_RETURN_IF_ERROR(c->GetAttr("fields", &fields));
  fields.resize(c->num_outputs());
  const auto known_fields = tfext::capture::HeaderFields();
  for (int i = 0; i < c->num_outputs(); ++i) {
    int64_t width = 0;
    for (const auto& known : known_fields) {
      if (known.name == fields[i] && !known.shape.empty()) width = known.shape[0];
    }
    TF_RETURN_IF_ERROR(SetShape(c, i, width));
  }
  return {};
}

absl::Status BytesShapes(InferenceContext* c) {
  int64_t length = 0;
  TF_RETURN_IF_ERROR(c->GetAttr("length", &length));
  TF_RETURN_IF_ERROR(SetShape(c, 0, length));
  return SetShape(c, 1, 0);
}

absl::Status BitsShape(InferenceContext* c) {
  int64_t width = 0;
  TF_RETURN_IF_ERROR(c->GetAttr("width", &width));
  return SetShape(c, 0, width);
}

absl::Status TextsShape(InferenceContext* c) {
  ShapeHandle shape;
  TF_RETURN_IF_ERROR(c->WithRankAtLeast(c->input(0), 1, &shape));
  TF_RETURN_IF_ERROR(c->Subshape(shape, 0, -1, &shape));
  c->set_output(0, shape);
  return {};
}

}  // namespace

REGISTER_OP("TfExt>DecodePackets")
    .Input("data: string")
    .Input("link_type: int32")
    .Output("values: output_types")
    .Attr("fields: list(string) >= 1")
    .Attr("tunnels: {'outer', 'inner'}")
    .Attr("output_types: list(type) >= 1")
    .SetShapeFn(FieldShapes);

REGISTER_OP("TfExt>PacketBytes")
    .Input("data: string")
    .Input("link_type: int32")
    .Output("bytes: uint8")
    .Output("lengths: int32")
    .Attr("length: int >= 1")
    .Attr("start: string")
    .Attr("mask: list(string)")
    .SetShapeFn(BytesShapes);

REGISTER_OP("TfExt>PacketBits")
    .Input("data: string")
    .Input("link_type: int32")
    .Output("bits: int8")
    .Attr("headers: list(string)")
    .Attr("payload: int >= 0")
    .Attr("mask: list(string)")
    .Attr("width: int >= 1")
    .SetShapeFn(BitsShape);

REGISTER_OP("TfExt>FormatIp")
    .Input("addresses: uint8")
    .Output("texts: string")
    .SetShapeFn(TextsShape);
