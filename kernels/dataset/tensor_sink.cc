#include "kernels/dataset/tensor_sink.h"

#include <algorithm>
#include <utility>

#include "kernels/dataset/string_packer.h"

namespace tfext {
namespace {

class TensorStringList final : public batch::StringList {
 public:
  void Append(std::string_view bytes) override { packer_.Assign(bytes, &strings.emplace_back()); }
  void Clear() override { strings.clear(); }

  std::vector<tf::tstring> strings;

 private:
  StringPacker packer_;
};

Status ShapeOf(const batch::Shape& sizes, tf::TensorShape* shape) {
  return FromTf(tf::TensorShape::BuildTensorShape(sizes, shape));
}

}  // namespace

size_t TensorBatch::bytes() const {
  size_t bytes = 0;
  for (const tf::Tensor& tensor : tensors) bytes += tensor.TotalBytes();
  return bytes;
}

Status TensorSink::Allocate(batch::Type type, const batch::Shape& sizes, void** data) {
  tf::TensorShape shape;
  TFEXT_RETURN_IF_ERROR(ShapeOf(sizes, &shape));
  // Strings are never copied by DMA, and pinned memory is scarce.
  tf::Allocator* const allocator = type == batch::Type::kString ? tf::cpu_allocator() : allocator_;
  const tf::Tensor& tensor =
      tensors_.emplace_back(allocator, static_cast<tf::DataType>(type), shape);
  if (!tensor.IsInitialized()) {
    return {Code::kResourceExhausted, Cat("no memory for a tensor of shape ", shape.DebugString())};
  }
  *data = tensor.data();
  return {};
}

void TensorSink::SetStrings(void* data, size_t first, const std::string_view* strings,
                            size_t count) const {
  // A few strings would each hold on to a whole block of the packer's.
  constexpr size_t kWorthPacking = 4096;
  size_t size = 0;
  for (size_t i = 0; i < count && size < kWorthPacking; ++i) size += strings[i].size();
  StringPacker packer;
  tf::tstring* const elements = static_cast<tf::tstring*>(data) + first;
  for (size_t i = 0; i < count; ++i) {
    if (strings[i].empty()) continue;
    if (size >= kWorthPacking) {
      packer.Assign(strings[i], elements + i);
    } else {
      AssignChecked(strings[i], elements + i);
    }
  }
}

batch::Reservation TensorSink::Reserve(batch::Type type, int64_t elements) {
  const auto flat = std::make_shared<tf::Tensor>(allocator_, static_cast<tf::DataType>(type),
                                                 tf::TensorShape({elements}));
  return {static_cast<char*>(flat->data()), type, elements, flat};
}

Status TensorSink::Adopt(const batch::Reservation& reservation, const batch::Shape& sizes) {
  const auto& flat = *static_cast<const tf::Tensor*>(reservation.owner.get());
  tf::TensorShape shape;
  TFEXT_RETURN_IF_ERROR(ShapeOf(sizes, &shape));
  if (shape.num_elements() <= flat.NumElements() &&
      tensors_.emplace_back().CopyFrom(flat.Slice(0, shape.num_elements()), shape)) {
    return {};
  }
  return FailedPrecondition("a batch does not fit the memory reserved for it");
}

std::unique_ptr<batch::StringList> TensorSink::NewStringList() {
  return std::make_unique<TensorStringList>();
}

Status TensorSink::AdoptStrings(batch::StringList* strings, const batch::Shape& shape) {
  std::vector<tf::tstring>& list = static_cast<TensorStringList*>(strings)->strings;
  void* data = nullptr;
  TFEXT_RETURN_IF_ERROR(Allocate(batch::Type::kString, shape, &data));
  std::move(list.begin(), list.end(), static_cast<tf::tstring*>(data));
  list.clear();
  return {};
}

std::unique_ptr<batch::Batch> TensorSink::TakeBatch() {
  auto batch = std::make_unique<TensorBatch>();
  batch->tensors.reserve(tensors_.size());
  batch->tensors.swap(tensors_);
  return batch;
}

Status SetOutputs(std::vector<tf::Tensor> tensors, tf::OpKernelContext* context) {
  bool fits = static_cast<int>(tensors.size()) == context->num_outputs();
  for (int i = 0; fits && i < context->num_outputs(); ++i) {
    fits = tensors[i].dtype() == context->expected_output_dtype(i);
    if (fits) context->set_output(i, std::move(tensors[i]));
  }
  return fits ? Status() : InvalidArgument("output_types does not fit the other attributes");
}

}  // namespace tfext
