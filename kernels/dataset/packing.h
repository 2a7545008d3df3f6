#ifndef KERNELS_DATASET_PACKING_H_
#define KERNELS_DATASET_PACKING_H_

#include <string>
#include <vector>

#include "kernels/dataset/bridge.h"

namespace tfext {

// Makes a batch's tensors into the parts of an element, as tf.data passes those on: one tensor
// each, which for a ragged or sparse part is a variant. A `map` can do the same, but TensorFlow
// takes milliseconds to prepare its function for each pass.
class Packing {
 public:
  // A part is a kind, and the positions of its tensors in a batch: "dense", "ragged" with row
  // splits and then values, or "sparse" with indices, values and shape. "sparse_row" makes a vector
  // of a matrix of one row. Without any parts, a batch stays as it is.
  Status Parse(const std::vector<std::string>& parts);

  bool empty() const { return parts_.empty(); }
  Status Pack(std::vector<tf::Tensor> batch, std::vector<tf::Tensor>* element) const;

 private:
  struct Part {
    std::string kind;
    std::vector<size_t> tensors;
  };

  std::vector<Part> parts_;
};

}  // namespace tfext

#endif  // KERNELS_DATASET_PACKING_H_
