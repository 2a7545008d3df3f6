// Conversions between the core's types and TensorFlow's.

#ifndef KERNELS_DATASET_BRIDGE_H_
#define KERNELS_DATASET_BRIDGE_H_

#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/tensor.h"

namespace tfext {

namespace tf = ::tensorflow;

inline absl::Status ToTf(const Status& status) {
  if (status.code() == Code::kWrongType) return absl::InvalidArgumentError(status.message());
  return {static_cast<absl::StatusCode>(status.code()), status.message()};
}

inline Status FromTf(const absl::Status& status) {
  return {static_cast<Code>(status.code()), std::string(status.message())};
}

// The elements of a string tensor. std::string_view elements point into it.
template <typename String>
std::vector<String> StringsOf(const tf::Tensor& tensor) {
  std::vector<String> strings;
  strings.reserve(tensor.NumElements());
  const auto flat = tensor.flat<tf::tstring>();
  for (int64_t i = 0; i < flat.size(); ++i) strings.emplace_back(flat(i).data(), flat(i).size());
  return strings;
}

// The device's intra-op threads.
inline Workers WorkersOf(tf::OpKernelContext* context) {
  const auto* threads = context->device()->tensorflow_cpu_worker_threads();
  return {threads->num_threads, [pool = threads->workers](std::function<void()> task) {
            pool->Schedule(std::move(task));
          }};
}

// Pinned when there is a GPU, so that a copy to it is one DMA.
inline tf::AllocatorAttributes GpuCompatible() {
  tf::AllocatorAttributes attributes;
  attributes.set_gpu_compatible(true);
  return attributes;
}

// Reads attributes one after another, and leaves the first failure in the context.
class Attributes {
 public:
  explicit Attributes(tf::OpKernelConstruction* context) : context_(context) {}

  template <typename T>
  T Get(const char* name) const {
    T value{};
    context_->SetStatus(context_->GetAttr(name, &value));
    return value;
  }

 private:
  tf::OpKernelConstruction* context_;
};

}  // namespace tfext

#endif  // KERNELS_DATASET_BRIDGE_H_
