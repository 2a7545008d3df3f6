#ifndef KERNELS_RECYCLING_ALLOCATOR_H_
#define KERNELS_RECYCLING_ALLOCATOR_H_

#include <memory>
#include <string>

#include "kernels/bridge.h"
#include "kernels/core/base/buffer_pool.h"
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

  static Owner Over(tf::Allocator* backing) { return Owner(new RecyclingAllocator(backing)); }

  std::string Name() override { return backing_->Name(); }
  tf::AllocatorMemoryType GetMemoryType() const override { return backing_->GetMemoryType(); }

  void* AllocateRaw(size_t alignment, size_t size) override {
    void* const buffer = alignment <= BufferPool::kAlignment ? pool_.Take(size) : nullptr;
    if (buffer != nullptr) Ref();
    return buffer;
  }

  void DeallocateRaw(void* buffer) override {
    if (buffer == nullptr) return;
    pool_.Give(buffer);
    Unref();
  }

 private:
  static_assert(kAllocatorAlignment <= BufferPool::kAlignment);

  explicit RecyclingAllocator(tf::Allocator* backing)
      : backing_(backing),
        pool_(
            {[backing](size_t size) { return backing->AllocateRaw(BufferPool::kAlignment, size); },
             [backing](void* block) { backing->DeallocateRaw(block); }}) {}

  tf::Allocator* const backing_;
  BufferPool pool_;
};

}  // namespace tfext

#endif  // KERNELS_RECYCLING_ALLOCATOR_H_
