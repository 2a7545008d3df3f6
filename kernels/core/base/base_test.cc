#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/crc32c.h"
#include "kernels/core/base/parallel.h"
#include "kernels/core/base/status.h"
#include "kernels/core/base/thread_pool.h"

namespace tfext {
namespace {

TEST(Crc32c, GivesTheValuesOfRfc3720) {
  EXPECT_EQ(Crc32c(std::string(32, '\0')), 0x8a9136aaU);
  EXPECT_EQ(Crc32c(std::string(32, '\xff')), 0x62a8ab43U);
  EXPECT_EQ(Crc32c("6789", Crc32c("12345")), 0xe3069283U);
}

uint32_t CrcBitByBit(std::string_view bytes, uint32_t previous) {
  uint32_t state = ~previous;
  for (const char byte : bytes) {
    state ^= static_cast<uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) state = state >> 1U ^ (state & 1U) * 0x82f63b78U;
  }
  return ~state;
}

TEST(Crc32c, AgreesWithItsDefinitionAtEveryLengthAndAlignment) {
  std::string bytes;
  for (uint32_t i = 0; i < 10000; ++i) bytes += static_cast<char>(i * i / 7);
  for (size_t size = 0; size < 9990; size += size % 128 < 10 || size % 128 > 105 ? 1 : 13) {
    const std::string_view part = std::string_view(bytes).substr(size % 9, size);
    ASSERT_EQ(Crc32c(part, 5), CrcBitByBit(part, 5)) << size;
  }
}

TEST(Cursor, ReadsEveryWidthInEitherOrderAndZerosPastTheEnd) {
  const std::string bytes = "\1\2\3\4\5\6\7\1\2\3\4\5\6\7\1";
  Cursor big(bytes, /*big_endian=*/true);
  EXPECT_EQ(big.Read<uint8_t>(), 1);
  EXPECT_EQ(big.Read<uint16_t>(), 0x0203);
  EXPECT_EQ(big.Read<uint32_t>(), 0x04050607U);
  EXPECT_EQ(big.Read<uint64_t>(), 0x0102030405060701U);
  EXPECT_TRUE(big.ok());
  EXPECT_EQ(big.Read<uint8_t>(), 0);
  EXPECT_FALSE(big.ok());
  EXPECT_EQ(Cursor(bytes).Read<uint32_t>(), 0x04030201U);
}

TEST(Quoted, KeepsUtf8AndEscapesTheRest) {
  EXPECT_EQ(Quoted("é\"\n\xc3\xed\xa0\x80"), R"("é\"\x0a\xc3\xed\xa0\x80")");
  EXPECT_EQ(Quoted("abcdef", 3), "\"abc\"...");
}

TEST(ParallelFor, RunsEachTaskOnce) {
  std::vector<std::thread> threads;
  std::vector<std::atomic<int>> runs(1000);
  ParallelFor({4, [&](std::function<void()> work) { threads.emplace_back(std::move(work)); }},
              runs.size(), [&](size_t i) { ++runs[i]; });
  for (const auto& count : runs) EXPECT_EQ(count, 1);
  for (std::thread& thread : threads) thread.join();
}

TEST(ParallelFor, FinishesThoughNoHelperStartsInTime) {
  std::function<void()> late;
  int runs = 0;
  ParallelFor({2, [&](std::function<void()> work) { late = std::move(work); }}, 5,
              [&](size_t) { ++runs; });
  late();
  EXPECT_EQ(runs, 5);
}

TEST(ParallelFor, PassesOnAnExceptionFromAnyThread) {
  ThreadPool pool(3);
  std::atomic<int> runs = 0;
  const auto task = [&](size_t i) {
    ++runs;
    if (i % 7 == 3) throw std::bad_alloc();
  };
  const Status status = WithoutThrowing([&] {
    ParallelFor(pool.workers(), 100, task);
    return Status();
  });
  EXPECT_EQ(status.code(), Code::kResourceExhausted);
  EXPECT_EQ(runs, 100);
}

}  // namespace
}  // namespace tfext
