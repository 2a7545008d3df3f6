#include <gtest/gtest.h>

#include <map>
#include <set>

#include "kernels/core/record/index.h"
#include "kernels/core/record/permutation.h"
#include "kernels/core/record/record_batch.h"
#include "kernels/core/record/record_testing.h"

namespace tfext {
namespace {

using Results = std::vector<std::string>;

TEST(RecordReader, EveryFlippedBitCostsOneRecord) {
  const Results payloads = {"first", "", "third"};
  const std::string file = Framed(payloads);
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    Results expected = payloads;
    expected[bit / 8 < 21 ? 0 : bit / 8 < 37 ? 1 : 2] = "!";
    ASSERT_EQ(ReadRecords(damaged), expected) << bit;
  }
}

TEST(RecordReader, CutInsideAHeaderIsAFault) {
  EXPECT_EQ(ReadRecords(Framed({"a", "b"}).substr(0, 18)), (Results{"a", "!"}));
}

TEST(RecordReader, ZerosBetweenRecordsAreOneFault) {
  const std::string file = Framed({"a"}) + std::string(300000, '\0') + Framed({"b"});
  EXPECT_EQ(ReadRecords(file), (Results{"a", "!", "b"}));
}

TEST(RecordIndex, NoFlippedBitGoesUnnoticed) {
  const MemoryFiles files(Framed({"a", "bc"}));
  std::unique_ptr<File> file;
  RecordIndex index;
  ASSERT_TRUE(files.Open("f", &file).ok() && BuildIndex(files, "f", nullptr, &index).ok());
  EXPECT_EQ(index.offsets, (std::vector<uint64_t>{0, 17, 35}));
  const std::string stored = EncodeIndex(index);
  std::optional<RecordIndex> decoded;
  EXPECT_TRUE(DecodeIndex(stored, *file, &decoded).ok() && decoded);
  for (size_t bit = 0; bit < 8 * stored.size(); ++bit) {
    std::string damaged = stored;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    static_cast<void>(DecodeIndex(damaged, *file, &decoded));
    ASSERT_FALSE(decoded) << bit;
  }
}

TEST(Permutation, IsOneAtEverySize) {
  for (const uint64_t size : {1, 2, 255, 256, 257, 1025}) {
    const Permutation permutation(size, 3, 4);
    std::set<uint64_t> seen;
    for (uint64_t i = 0; i < size; ++i) seen.insert(permutation(i));
    EXPECT_EQ(seen.size(), size);
    EXPECT_EQ(*seen.rbegin(), size - 1);
  }
}

TEST(Permutation, MakesEveryOrderOfATinyDatasetEquallyLikely) {
  std::map<std::pair<uint64_t, uint64_t>, int> counts;
  for (uint64_t epoch = 0; epoch < 6000; ++epoch) {
    const Permutation permutation(3, 0, epoch);
    ++counts[{permutation(0), permutation(1)}];
  }
  EXPECT_EQ(counts.size(), 6U);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);
}

TEST(RecordBatch, ARefusedRecordLeavesNoTrace) {
  const DType* const uint8 = DTypeByName("uint8");
  Schema schema(2);
  schema[0].key = "a";
  schema[0].shape = {kAnySize, kAnySize};
  schema[0].layout = Layout::kPadded;
  schema[1].key = "b";
  schema[0].dtype = schema[1].dtype = uint8;
  const FeatureValue b = {"b", uint8, true, {}, "b", {}};
  const Results records = {ExampleOf({{"a", uint8, true, {2, 1}, "12", {}}, b}),
                           ExampleOf({{"a", uint8, true, {3, 3}, "xxxxxxxxx", {}}}),
                           ExampleOf({{"a", uint8, true, {1, 2}, "34", {}}, b})};
  RecordBatch batch(&schema);
  for (size_t i = 0; i < records.size(); ++i) EXPECT_EQ(batch.Add(records[i]).ok(), i != 1);
  StringOutputs outputs;
  ASSERT_TRUE(batch.Write(false, {}, &outputs).ok());
  EXPECT_EQ(outputs[0], (std::string{'1', 0, '2', 0, '3', '4', 0, 0}));
  EXPECT_EQ(outputs[1], "bb");
}

}  // namespace
}  // namespace tfext
