#include "kernels/core/io/gzip.h"

#include <gtest/gtest.h>

#include <random>

#include "kernels/core/io/input_stream.h"
#include "kernels/core/testing/memory_files.h"

namespace tfext::io {
namespace {

std::string Numbers(size_t size) {
  std::mt19937 random(size);
  std::string text;
  while (text.size() < size) text += Cat(random() % 100000, ",");
  return text.substr(0, size);
}

struct Outcome {
  std::string text;
  Status status;
  bool is_whole = false;
};

Outcome Inflate(std::string_view stored, size_t step, size_t room) {
  const std::unique_ptr<Decompressor> decoder = NewGzipDecoder();
  Outcome outcome;
  std::string buffer(room, '\0');
  for (size_t at = 0; at < stored.size(); at += step) {
    std::string_view piece = stored.substr(at, step);
    for (size_t written = 1; written > 0 || !piece.empty();) {
      outcome.status = decoder->Decode(&piece, buffer.data(), room, &written);
      outcome.text.append(buffer, 0, written);
      if (!outcome.status.ok()) return outcome;
    }
  }
  outcome.is_whole = decoder->at_boundary();
  return outcome;
}

TEST(Gzip, UndoesZlibHoweverInputAndOutputAreCut) {
  Bytef words[] = "a name";
  gz_header full{};
  full.name = full.comment = full.extra = words;
  full.extra_len = sizeof words;
  full.hcrc = 1;
  const std::string text = Numbers(size_t{1} << 16U);
  const std::string stored = Gzip(text, 9, &full) + Gzip("") + Gzip(text, 0) + Gzip("end", 1);
  for (const size_t step : {1, 7, 4096, 1000000}) {
    for (const size_t room : {3, 1000, 1 << 16, 1000000}) {
      const Outcome outcome = Inflate(stored, step, room);
      EXPECT_TRUE(outcome.is_whole && outcome.text == Cat(text, text, "end"))
          << step << " " << room;
    }
  }
}

TEST(Gzip, NeverTakesADamagedOrCutMemberForWhole) {
  const std::string text = Numbers(900);
  const std::string stored = Gzip(text);
  for (size_t at = 1; at < stored.size(); ++at) {
    const Outcome cut = Inflate(std::string_view(stored).substr(0, at), 64, 100);
    EXPECT_TRUE(!cut.is_whole && StartsWith(text, cut.text)) << at;
    std::string damaged = stored;
    damaged[at] = static_cast<char>(damaged[at] ^ 0x10);
    const Outcome outcome = Inflate(damaged, 64, 100);
    EXPECT_TRUE(!outcome.is_whole || outcome.text == text) << at;
  }
}

TEST(Gzip, AnotherThreadGivesTheSameBytesAndTheSameFault) {
  const std::string text = Numbers(6000000);
  const std::string stored = Gzip(text, 1);
  const auto read = [](const std::string& content, int threads, size_t most) {
    const MemoryFiles files(content);
    InputStream input;
    EXPECT_TRUE(input.Open(files, "f").ok());
    input.DecompressAheadOn({threads, nullptr});
    std::string bytes;
    for (; bytes.size() < most && input.Ensure(1); input.Consume(input.available())) {
      bytes += input.view();
    }
    return std::pair(bytes, input.status().message());
  };
  EXPECT_TRUE(read(stored, 2, SIZE_MAX) == std::pair(text, std::string()));
  const std::string cut = stored.substr(0, stored.size() / 2);
  const auto alone = read(cut, 1, SIZE_MAX);
  EXPECT_NE(alone.second, "");
  EXPECT_TRUE(read(cut, 2, SIZE_MAX) == alone);
  // Leaving early stops a thread that is at work or waits for room.
  EXPECT_TRUE(StartsWith(text, read(stored, 2, 500000).first));
}

}  // namespace
}  // namespace tfext::io
