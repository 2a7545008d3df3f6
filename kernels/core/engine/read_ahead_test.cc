#include "kernels/core/engine/read_ahead.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace tfext::engine {
namespace {

TEST(ReadAheadQueue, KeepsOrderAndClosingReleasesTheProducer) {
  ReadAheadQueue<int> queue;
  std::atomic<int> pushed = 0;
  std::thread producer([&] {
    while (queue.Push(pushed++, size_t{8} << 20U)) {
    }
  });
  for (int i = 0; i < 100; ++i) EXPECT_EQ(queue.Pop(std::chrono::minutes(1)), i);
  queue.Close();
  producer.join();
  EXPECT_LE(pushed, 102);
}

}  // namespace
}  // namespace tfext::engine
