#include "kernels/core/io/chunk_reader.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "kernels/core/io/input_stream.h"
#include "kernels/core/testing/memory_files.h"

namespace tfext::io {
namespace {

// Runs tasks on threads of their own, or as a busy pool would: when the test is over.
class ReadAheadTest : public testing::TestWithParam<bool> {
 protected:
  ReadAheadTest() {
    for (uint32_t i = 0; content_.size() < 20 * ChunkReader::kChunkSize; ++i) Append(i, &content_);
    content_ += "end";
    workers_ = {2, [this](std::function<void()> task) {
                  if (GetParam()) return late_.push_back(std::move(task));
                  threads_.emplace_back(std::move(task));
                }};
  }

  ~ReadAheadTest() override {
    for (const auto& task : late_) task();
    for (std::thread& thread : threads_) thread.join();
  }

  // Reads items of `size`, and skips `gap` bytes after the first hundred. Returns where it ended.
  uint64_t Read(const MemoryFiles& files, size_t size, size_t gap, Status* status) {
    InputStream input;
    input.ReadAheadOn(workers_);
    input.StudyChunks([] {
      return [](std::string_view chunk, std::unique_ptr<ChunkNotes>* notes) {
        *notes = std::make_unique<ChunkNotes>();
        (*notes)->item_starts = {Load<uint32_t>(chunk.data()) % 1000};
      };
    });
    EXPECT_TRUE(input.Open(files, "f").ok());
    for (int item = 0; input.Ensure(size); ++item) {
      EXPECT_TRUE(input.view().substr(0, size) == content_.substr(input.offset(), size));
      if (const ChunkNotes* const notes = input.notes()) {
        EXPECT_EQ(notes->item_starts[0], Load<uint32_t>(&content_[notes->offset]) % 1000);
      }
      input.Consume(size);
      input.PrefetchAhead(size);
      if (item == 100) input.Skip(gap);
    }
    *status = input.status();
    return input.offset() + input.available();
  }

  std::string content_;
  Workers workers_;
  std::vector<std::function<void()>> late_;
  std::vector<std::thread> threads_;
};

INSTANTIATE_TEST_SUITE_P(WithAFreeAndABusyPool, ReadAheadTest, testing::Bool());

TEST_P(ReadAheadTest, GivesEveryByteInOrder) {
  const MemoryFiles files(content_);
  for (const size_t size : {997, 65000, 300000}) {
    for (const size_t gap : {0, 1000000}) {
      Status status;
      EXPECT_EQ(Read(files, size, size < 1000 ? gap : 0, &status), content_.size());
      EXPECT_TRUE(status.ok());
    }
  }
  EXPECT_FALSE(late_.empty() && threads_.empty());
}

TEST_P(ReadAheadTest, DeliversTheChunksBeforeABadDisk) {
  MemoryFiles files(content_);
  files.FailAfter(7 * ChunkReader::kChunkSize + 5);
  Status status;
  EXPECT_EQ(Read(files, 997, 0, &status), 7 * ChunkReader::kChunkSize);
  EXPECT_EQ(status.message(), "input/output error");
}

}  // namespace
}  // namespace tfext::io
