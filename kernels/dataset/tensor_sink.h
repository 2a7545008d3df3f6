#ifndef KERNELS_DATASET_TENSOR_SINK_H_
#define KERNELS_DATASET_TENSOR_SINK_H_

#include <memory>
#include <utility>
#include <vector>

#include "kernels/core/base/throwing.h"
#include "kernels/core/batch/batch_sink.h"
#include "kernels/dataset/bridge.h"
#include "kernels/dataset/recycling_allocator.h"

namespace tfext {

struct TensorBatch : batch::Batch {
  size_t bytes() const override;

  std::vector<tf::Tensor> tensors;
};

// The sink whose batches are TensorBatches.
class TensorSink final : public batch::BatchSink {
 public:
  // For the batches of one pass, which reuse each other's memory.
  explicit TensorSink(RecyclingAllocator::Owner allocator)
      : owner_(std::move(allocator)), allocator_(owner_.get()) {}
  // For the outputs of one call of an op.
  explicit TensorSink(tf::OpKernelContext* context)
      : allocator_(RecyclingAllocator::ForOutputs(context)) {}

  Status Allocate(batch::Type type, const batch::Shape& shape, void** data) override;
  void SetStrings(void* data, size_t first, const std::string_view* strings,
                  size_t count) const override;
  batch::Reservation Reserve(batch::Type type, int64_t elements) override;
  Status Adopt(const batch::Reservation& reservation, const batch::Shape& shape) override;
  std::unique_ptr<batch::StringList> NewStringList() override;
  Status AdoptStrings(batch::StringList* strings, const batch::Shape& shape) override;
  std::unique_ptr<batch::Batch> TakeBatch() override;

  std::vector<tf::Tensor> TakeTensors() { return std::exchange(tensors_, {}); }

 private:
  RecyclingAllocator::Owner owner_;
  tf::Allocator* allocator_;
  std::vector<tf::Tensor> tensors_;
};

Status SetOutputs(std::vector<tf::Tensor> tensors, tf::OpKernelContext* context);

// Runs an op whose outputs `fill` adds to a sink.
template <typename Fill>
void ComputeInto(tf::OpKernelContext* context, const Fill& fill) {
  PrepareToThrow();
  OP_REQUIRES_OK(context, ToTf(WithoutThrowing([&] {
                   TensorSink sink(context);
                   TFEXT_RETURN_IF_ERROR(fill(&sink));
                   return SetOutputs(sink.TakeTensors(), context);
                 })));
}

}  // namespace tfext

#endif  // KERNELS_DATASET_TENSOR_SINK_H_
