#ifndef OPS_STATED_SHAPES_H_
#define OPS_STATED_SHAPES_H_

#include <vector>

#include "tensorflow/core/framework/shape_inference.h"

namespace tfext {

// The shape function of an op that is told its `output_shapes`. Its last input is a batch, or with
// the attribute `single` one item.
inline absl::Status StatedShapes(tensorflow::shape_inference::InferenceContext* c) {
  bool single = false;
  c->GetAttr("single", &single).IgnoreError();
  std::vector<tensorflow::PartialTensorShape> shapes;
  TF_RETURN_IF_ERROR(c->GetAttr("output_shapes", &shapes));
  tensorflow::shape_inference::ShapeHandle shape;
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

}  // namespace tfext

#endif  // OPS_STATED_SHAPES_H_
