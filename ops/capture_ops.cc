#include <string>
#include <vector>

#include "ops/file_dataset_op.h"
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
  for (int i = 0; i < c->num_outputs(); ++i) {
    const bool is_mac = fields[i] == "src_mac" || fields[i] == "dst_mac";
    const bool is_ip = fields[i] == "src_ip" || fields[i] == "dst_ip";
    TF_RETURN_IF_ERROR(SetShape(c, i, is_mac ? 6 : (is_ip ? 16 : 0)));
  }
  return {};
}

absl::Status BytesShapes(InferenceContext* c) {
  int64_t length = 0;
  TF_RETURN_IF_ERROR(c->GetAttr("length", &length));
  TF_RETURN_IF_ERROR(SetShape(c, 0, length));
  return SetShape(c, 1, 0);
}

}  // namespace

// One output for each field; in a batch, a ragged field has a second one for its row splits.
// A stream opens once for each `stream_owner`, and a negative `max_wait_ms` waits for ever.
#define TFEXT_REGISTER_CAPTURE_DATASET(name)         \
  TFEXT_REGISTER_FILE_DATASET(name)                  \
      .Attr("fields: list(string) >= 1")             \
      .Attr("filter: string = ''")                   \
      .Attr("tunnels: {'outer', 'inner'} = 'outer'") \
      .Attr("max_wait_ms: int = -1")                 \
      .Attr("stream_owner: int = 0")

TFEXT_REGISTER_CAPTURE_DATASET("TfExt>PcapDataset");

TFEXT_REGISTER_CAPTURE_DATASET("TfExt>FlowDataset")
    .Attr("per_file: bool")
    .Attr("idle_timeout_ns: int >= 0")
    .Attr("active_timeout_ns: int >= 0")
    .Attr("max_flows: int >= 1")
    .Attr("first_packets: int >= 0")
    .Attr("first_bytes: int >= 0")
    .Attr("start: string")
    .Attr("mask: list(string)");

// A `chunk_ms` of 0 means whole streams. A payload type reads "96 L16/16000".
TFEXT_REGISTER_CAPTURE_DATASET("TfExt>RtpAudioDataset")
    .Attr("per_file: bool")
    .Attr("chunk_ms: int >= 0")
    .Attr("reorder_ms: int >= 0")
    .Attr("max_gap_ms: int >= 0")
    .Attr("idle_timeout_ns: int >= 0")
    .Attr("max_streams: int >= 1")
    .Attr("payload_types: list(string)");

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
