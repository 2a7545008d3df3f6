#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/shape_inference.h"

namespace {

using tensorflow::shape_inference::InferenceContext;
using tensorflow::shape_inference::ShapeHandle;

absl::Status CheckInputs(InferenceContext* c, ShapeHandle* records) {
  ShapeHandle scalar;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(1), 0, &scalar));
  TF_RETURN_IF_ERROR(c->WithRank(c->input(2), 0, &scalar));
  return c->WithRank(c->input(0), 1, records);
}

absl::Status SparseShapes(InferenceContext* c) {
  ShapeHandle records;
  TF_RETURN_IF_ERROR(CheckInputs(c, &records));
  const auto entries = c->UnknownDim();
  c->set_output(0, c->Matrix(entries, 2));
  c->set_output(1, c->Vector(entries));
  c->set_output(2, c->Vector(2));
  return {};
}

absl::Status DenseShape(InferenceContext* c) {
  ShapeHandle records;
  TF_RETURN_IF_ERROR(CheckInputs(c, &records));
  const tensorflow::Tensor* max_id = c->input_tensor(1);
  const int64_t width = max_id == nullptr ? -1 : max_id->scalar<int64_t>()();
  c->set_output(0, c->Matrix(c->Dim(records, 0), width < 0 ? c->UnknownDim() : c->MakeDim(width)));
  return {};
}

absl::Status KeyValuesShapes(InferenceContext* c) {
  ShapeHandle records;
  TF_RETURN_IF_ERROR(c->WithRank(c->input(0), 1, &records));
  const ShapeHandle entries = c->Vector(c->UnknownDim());
  tensorflow::shape_inference::DimensionHandle splits;
  TF_RETURN_IF_ERROR(c->Add(c->Dim(records, 0), 1, &splits));
  c->set_output(0, entries);
  c->set_output(1, entries);
  c->set_output(2, c->Vector(splits));
  return {};
}

}  // namespace

// A max_id of -1048575 means the widest row of the batch, as in DeepRec.
#define TFEXT_REGISTER_TRANS_CSV(name)                 \
  REGISTER_OP(name)                                    \
      .Input("records: string")                        \
      .Input("max_id: int64")                          \
      .Input("default_value: T")                       \
      .Attr("T: {int32, int64, float32, float64}")     \
      .Attr("syntax: {'ids', 'key_values', 'values'}") \
      .Attr("field_delim: string")                     \
      .Attr("id_as_value: bool")                       \
      .Attr("duplicates: {'keep', 'last', 'sum', 'error'}")

TFEXT_REGISTER_TRANS_CSV("TfExt>TransCsvSparse")
    .Output("indices: int64")
    .Output("values: T")
    .Output("dense_shape: int64")
    .SetShapeFn(SparseShapes);

TFEXT_REGISTER_TRANS_CSV("TfExt>TransCsvDense")
    .Attr("max_bytes: int >= 0")
    .Output("matrix: T")
    .SetShapeFn(DenseShape);

// A num_buckets of 0 and an empty kv_delim mean none.
REGISTER_OP("TfExt>ParseKeyValues")
    .Input("records: string")
    .Attr("key: {'int', 'hex', 'hash'}")
    .Attr("num_buckets: int >= 0")
    .Attr("field_delim: string")
    .Attr("kv_delim: string")
    .Output("ids: int64")
    .Output("weights: float32")
    .Output("row_splits: int64")
    .SetShapeFn(KeyValuesShapes);
