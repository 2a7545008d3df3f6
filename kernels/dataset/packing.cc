#include "kernels/dataset/packing.h"

#include <sstream>
#include <utility>

#include "kernels/dataset/tensor_sink.h"
#include "tensorflow/core/framework/tensor.pb.h"
#include "tensorflow/core/framework/variant.h"
#include "tensorflow/core/framework/variant_encode_decode.h"
#include "tensorflow/core/framework/variant_op_registry.h"
#include "tensorflow/core/framework/variant_tensor_data.h"

namespace tfext {
namespace {

// The class lies in a library of TensorFlow's that we do not link. So it is reached by its name,
// and filled and read in the form in which it is stored.
const tf::Variant& SomeRaggedVariant() {
  static const tf::Variant* const variant = [] {
    tf::VariantTensorDataProto stored;
    stored.set_type_name("RaggedTensorVariant");
    tf::Tensor(tf::DT_INT64, {0}).AsProtoTensorContent(stored.add_tensors());
    auto* const decoded = new tf::Variant(stored);
    if (!tf::DecodeUnaryVariant(decoded)) decoded->clear();
    return decoded;
  }();
  return *variant;
}

// Keeps the second of each pair in a sparse matrix's indices or shape.
Status DropRowNumbers(tf::Tensor* pairs) {
  tf::TensorShape shape = pairs->shape();
  const int last = shape.dims() - 1;
  if (pairs->dtype() != tf::DT_INT64 || last < 0 || shape.dim_size(last) != 2) {
    return InvalidArgument("`packing` does not fit the options");
  }
  shape.set_dim(last, 1);
  tf::Tensor seconds(tf::DT_INT64, shape);
  if (!seconds.IsInitialized()) return {Code::kResourceExhausted, "no memory for a sparse row"};
  const auto from = pairs->flat<int64_t>();
  auto to = seconds.flat<int64_t>();
  for (int64_t i = 0; i < to.size(); ++i) to(i) = from(2 * i + 1);
  *pairs = std::move(seconds);
  return {};
}

// The other way round: gives the tensors of each variant in turn.
class UnpackKernel : public tf::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) override {
    std::vector<tf::Tensor> tensors;
    for (int i = 0; i < context->num_inputs(); ++i) {
      const auto variants = context->input(i).flat<tf::Variant>();
      for (int64_t j = 0; j < variants.size(); ++j) {
        if (const tf::Tensor* const tensor = variants(j).get<tf::Tensor>()) {
          tensors.push_back(*tensor);
          continue;
        }
        tf::VariantTensorData data;
        variants(j).Encode(&data);
        tensors.insert(tensors.end(), data.tensors().begin(), data.tensors().end());
      }
    }
    OP_REQUIRES_OK(context, ToTf(SetOutputs(std::move(tensors), context)));
  }
};

REGISTER_KERNEL_BUILDER(Name("TfExt>Unpack").Device(tf::DEVICE_CPU), UnpackKernel);

}  // namespace

Status Packing::Parse(const std::vector<std::string>& parts) {
  for (const std::string& text : parts) {
    Part& part = parts_.emplace_back();
    std::istringstream words(text);
    words >> part.kind;
    for (size_t position = 0; words >> position;) part.tensors.push_back(position);
    const size_t size = part.tensors.size();
    if (part.kind == "ragged" ? size < 2 || SomeRaggedVariant().is_empty()
                              : size != (part.kind == "dense" ? 1 : 3)) {
      return InvalidArgument("cannot pack ", Quoted(text));
    }
  }
  return {};
}

Status Packing::Pack(std::vector<tf::Tensor> batch, std::vector<tf::Tensor>* element) const {
  if (empty()) element->swap(batch);
  for (const auto& [kind, positions] : parts_) {
    for (const size_t position : positions) {
      if (position >= batch.size()) return InvalidArgument("`packing` does not fit the options");
    }
    if (kind == "ragged") {
      tf::VariantTensorData data;
      for (const size_t position : positions) *data.add_tensors() = batch[position];
      tf::Variant& ragged =
          element->emplace_back(tf::DT_VARIANT, tf::TensorShape()).scalar<tf::Variant>()();
      ragged = SomeRaggedVariant();
      if (!ragged.Decode(std::move(data))) return InvalidArgument("cannot pack a ragged tensor");
    } else if (kind == "dense") {
      element->push_back(batch[positions[0]]);
    } else {
      auto sparse = element->emplace_back(tf::DT_VARIANT, tf::TensorShape({3})).vec<tf::Variant>();
      for (int i = 0; i < 3; ++i) sparse(i) = batch[positions[i]];
      if (kind == "sparse") continue;
      for (const int i : {0, 2}) {
        TFEXT_RETURN_IF_ERROR(DropRowNumbers(sparse(i).get<tf::Tensor>()));
      }
    }
  }
  return {};
}

}  // namespace tfext
