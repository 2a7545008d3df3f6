#include "kernels/core/io/input_stream.h"

#include <gtest/gtest.h>

#include "kernels/core/testing/memory_files.h"

namespace tfext::io {
namespace {

std::string Text(size_t size) {
  std::string text;
  for (uint64_t i = 0; text.size() < size; ++i) text += Cat("line ", i * i % 100003, "\n");
  return text.substr(0, size);
}

std::string ReadAll(InputStream& input, size_t step) {
  std::string bytes;
  while (input.Ensure(step)) {
    bytes.append(input.data(), step);
    input.Consume(step);
  }
  return bytes.append(input.view());
}

TEST(InputStream, GivesTheSameBytesWhateverTheCompressionAndStep) {
  const std::string text = Text(700000);
  for (const std::string& stored : {text, Zlib(text), Zstd(text)}) {
    for (const size_t step : {size_t{97}, size_t{200000}, SIZE_MAX}) {
      const MemoryFiles files(stored);
      InputStream input;
      ASSERT_TRUE(input.Open(files, "f").ok());
      EXPECT_TRUE(ReadAll(input, step) == text);
      EXPECT_TRUE(input.status().ok());
    }
  }
}

TEST(InputStream, DeliversWholeZstdBlocksBeforeADamagedOne) {
  const std::string text = Text(300000);
  const MemoryFiles files(Zstd(text) + Zstd(text).replace(9, 3, "\xff\xff\xff"));
  InputStream input;
  ASSERT_TRUE(input.Open(files, "f").ok());
  EXPECT_TRUE(ReadAll(input, 1000) == text);
  EXPECT_EQ(input.status().code(), Code::kDataLoss);
}

TEST(InputStream, ReportsABadDiskAsItIs) {
  MemoryFiles files(Text(500000));
  files.FailAfter(300000);
  InputStream input;
  ASSERT_TRUE(input.Open(files, "f").ok());
  EXPECT_FALSE(ReadAll(input, 1000).empty());
  EXPECT_EQ(input.status().code(), Code::kUnknown);
}

TEST(InputStream, StopsWhenProgressFails) {
  const MemoryFiles files(Text(500000));
  InputStream input;
  const auto cancel = [](uint64_t bytes) {
    return bytes > 0 ? Status(Code::kCancelled, "") : Status();
  };
  ASSERT_TRUE(input.Open(files, "f", nullptr, cancel).ok());
  EXPECT_FALSE(input.Ensure(500000));
  EXPECT_EQ(input.status().code(), Code::kCancelled);
}

TEST(InputStream, RestoresIntoAFileThatGrewButNotOneThatShrank) {
  const std::string text = Text(400000);
  const MemoryFiles before(text.substr(0, 300000));
  InputStream input;
  ASSERT_TRUE(input.Open(before, "f").ok() && input.Skip(250000));
  std::string state;
  input.Save(&state);
  for (const std::string& stored : {text, text.substr(0, 200000)}) {
    const MemoryFiles after(stored);
    InputStream restored;
    Cursor cursor(state);
    ASSERT_TRUE(restored.Open(after, "f").ok());
    ASSERT_EQ(restored.Restore(&cursor).ok(), stored == text);
    EXPECT_TRUE(stored != text || ReadAll(restored, 100) == text.substr(250000));
  }
}

}  // namespace
}  // namespace tfext::io
