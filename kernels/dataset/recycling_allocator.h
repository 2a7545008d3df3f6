#ifndef KERNELS_DATASET_RECYCLING_ALLOCATOR_H_
#define KERNELS_DATASET_RECYCLING_ALLOCATOR_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "kernels/core/batch/buffer_pool.h"
#include "kernels/dataset/bridge.h"
#include "tensorflow/core/platform/refcount.h"

namespace tfext {

// Reuses the memory of tensors that have died. It all comes from another allocator, so it is pinned
// if that one's is. Tensors may outlive the owner: each buffer holds a reference.
class RecyclingAllocator : public tf::Allocator, tf::core::RefCounted {
 public:
  struct Release {
    void operator()(RecyclingAllocator* allocator) const {
      allocator->pool_.Close();
      allocator->Unref();
    }
  };
  using Owner = std::unique_ptr<RecyclingAllocator, Release>;

  static Owner Over(tf::Allocator* backing) {
    return Owner(new RecyclingAllocator(backing, size_t{512} << 20U));
  }

  // For the outputs of ops. Eager kernels are never destroyed, so all share one with a low bound.
  static tf::Allocator* ForOutputs(tf::OpKernelContext* context) {
    static std::mutex mutex;
    static auto* const by_backing = new std::map<tf::Allocator*, Owner>;
    // A device's allocator lasts for good. The context's may be a profiler's short-lived wrapper.
    tf::Allocator* const backing = context->device()->GetAllocator(GpuCompatible());
    const std::lock_guard lock(mutex);
    Owner& owner = (*by_backing)[backing];
    if (owner == nullptr) owner.reset(new RecyclingAllocator(backing, size_t{128} << 20U));
    return owner.get();
  }

  std::string Name() override { return backing_->Name(); }
  tf::AllocatorMemoryType GetMemoryType() const override { return backing_->GetMemoryType(); }

  void* AllocateRaw(size_t alignment, size_t size) override {
    void* const buffer = alignment <= batch::BufferPool::kAlignment ? pool_.Take(size) : nullptr;
    if (buffer != nullptr) Ref();
    return buffer;
  }

  void DeallocateRaw(void* buffer) override {
    if (buffer == nullptr) return;
    pool_.Give(buffer);
    Unref();
  }

 private:
  static_assert(kAllocatorAlignment <= batch::BufferPool::kAlignment);

  RecyclingAllocator(tf::Allocator* backing, size_t max_idle_bytes)
      : backing_(backing),
        pool_({[backing](size_t size) {
                 return backing->AllocateRaw(batch::BufferPool::kAlignment, size);
               },
               [backing](void* block) { backing->DeallocateRaw(block); }},
              max_idle_bytes) {}

  tf::Allocator* const backing_;
  batch::BufferPool pool_;
};

}  // namespace tfext

#endif  // KERNELS_DATASET_RECYCLING_ALLOCATOR_H_
