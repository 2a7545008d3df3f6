#include "kernels/core/batch/buffer_pool.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <random>

namespace tfext::batch {
namespace {

class BufferPoolTest : public testing::Test {
 protected:
  void* Allocate(size_t size) {
    if (size > size_t{1} << 30U) return nullptr;
    void* const block = std::aligned_alloc(BufferPool::kAlignment, size);
    ++allocations_;
    held_ += sizes_[block] = size;
    return block;
  }

  void Free(void* block) {
    held_ -= sizes_.at(block);
    std::free(block);
  }

  std::map<void*, size_t> sizes_;
  size_t held_ = 0;
  int allocations_ = 0;
  BufferPool pool_{
      {[this](size_t size) { return Allocate(size); }, [this](void* block) { Free(block); }},
      size_t{512} << 20U};
};

TEST_F(BufferPoolTest, NoMoreThanTheBoundStaysIdle) {
  std::vector<void*> used(9);
  for (void*& buffer : used) buffer = pool_.Take(size_t{100} << 20U);
  for (void* buffer : used) pool_.Give(buffer);
  EXPECT_GT(held_, 0U);
  EXPECT_LE(held_, size_t{513} << 20U);
}

TEST_F(BufferPoolTest, BatchesOfSimilarSizeShareAFewBuffers) {
  std::deque<void*> used;
  for (size_t i = 0; i < 1000; ++i) {
    used.push_back(pool_.Take(1400000 + i * 7919 % 100000));
    if (used.size() < 3) continue;
    pool_.Give(used.front());
    used.pop_front();
  }
  EXPECT_LE(allocations_, 12);
  for (void* buffer : used) pool_.Give(buffer);
}

TEST_F(BufferPoolTest, AnySizesGetAlignedRoomAndBoundedMemory) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  constexpr size_t kLargest = size_t{5} << 20U;
  for (int i = 0; i < 500; ++i) {
    const size_t size = random() % kLargest >> random() % 24;
    void* const buffer = pool_.Take(size);
    ASSERT_EQ(reinterpret_cast<uintptr_t>(buffer) % BufferPool::kAlignment, 0);
    std::memset(buffer, 0xff, size);
    ASSERT_LE(held_, 2 * kLargest + 100000);
    pool_.Give(buffer);
  }
}

TEST_F(BufferPoolTest, ABufferOutlivesClosingAndIsThenFreed) {
  void* const kept = pool_.Take(64);
  pool_.Give(pool_.Take(100000));
  pool_.Close();
  EXPECT_EQ(held_, 64 + BufferPool::kAlignment);
  pool_.Give(kept);
  EXPECT_EQ(held_, 0);
}

TEST_F(BufferPoolTest, NoMemoryGivesNull) {
  EXPECT_EQ(pool_.Take(size_t{1} << 40U), nullptr);
  EXPECT_EQ(pool_.Take(SIZE_MAX), nullptr);
}

}  // namespace
}  // namespace tfext::batch
