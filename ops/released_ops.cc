// Ops that only saved graphs use. New graphs get those of source_ops.cc. These signatures never
// change, and kernels/dataset/released_ops.cc turns their attributes into options.

#include "ops/stated_shapes.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"

// A batch_size of 0 means single elements.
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

// A max_id of -1 means the widest row of the batch.
#define TFEXT_WITH_LIBSVM_OPTIONS(op)                       \
  op.Attr("max_id: int >= -1")                              \
      .Attr("index_base: int >= 0")                         \
      .Attr("multilabel: bool")                             \
      .Attr("ffm: bool")                                    \
      .Attr("duplicates: {'keep', 'last', 'sum', 'error'}") \
      .Attr("dtype: {float32, float64}")

TFEXT_WITH_LIBSVM_OPTIONS(REGISTER_OP("TfExt>ParseLibsvm"))
    .Input("records: string")
    .Attr("output_types: list(type) >= 1")
    .Attr("output_shapes: list(shape) >= 1")
    .Output("tensors: output_types")
    .SetShapeFn(tfext::StatedShapes);

TFEXT_WITH_LIBSVM_OPTIONS(TFEXT_REGISTER_FILE_DATASET("TfExt>LibsvmDataset"));

// The first eight lists have an item for each output. A size is max_id or num_buckets, a default is
// the value's bytes, list delimiters are the one between tokens and then any within, and a mode is
// `duplicates` or `key`. The next two have an item for each source; a position of -1 means the
// name. An empty string is None.
TFEXT_REGISTER_FILE_DATASET("TfExt>TableDataset")
    .Attr("kinds: list({'number', 'text', 'hex', 'hashed', 'ids', 'key_values', 'keys'}) >= 1")
    .Attr("dtypes: list({int32, int64, uint64, float32, float64, string})")
    .Attr("layouts: list({'fixed', 'stacked', 'sparse', 'dense', 'ragged', 'ragged_pairs'})")
    .Attr("sizes: list(int)")
    .Attr("defaults: list(string)")
    .Attr("list_delimiters: list(string)")
    .Attr("modes: list(string)")
    .Attr("source_counts: list(int)")
    .Attr("source_names: list(string)")
    .Attr("source_positions: list(int)")
    .Attr("delimiter: string")
    .Attr("header: bool")
    .Attr("skip_lines: int >= 0")
    .Attr("quote: string")
    .Attr("strip: {'auto', 'yes', 'no'}")
    .Attr("blank_rows: {'auto', 'keep', 'skip'}")
    .Attr("decimal: string")
    .Attr("thousands: string")
    .Attr("missing: list(string)")
    .Attr("encoding: string")
    .Attr("check_utf8: bool")
    .Attr("max_bytes: int >= 0");

// Each list has an entry for each field. A field's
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
      .SetShapeFn(tfext::StatedShapes)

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
