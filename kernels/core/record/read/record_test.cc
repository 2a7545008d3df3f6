#include <gtest/gtest.h>

#include <map>
#include <set>

#include "kernels/core/record/index/index.h"
#include "kernels/core/record/parse/record_batch.h"
#include "kernels/core/record/parse/record_testing.h"

namespace tfext::record {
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
  std::unique_ptr<io::File> file;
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

TEST(RecordBatch, ARefusedRecordLeavesNoTrace) {
  const DType* const uint8 = DTypeByName("uint8");
  Schema schema(2);
  schema[0].key = "a";
  schema[0].shape = {kAnySize, kAnySize};
  schema[0].packing = Packing::kPadded;
  schema[1].key = "b";
  schema[0].dtype = schema[1].dtype = uint8;
  const FeatureValue b = {"b", uint8, true, {}, "b", {}};
  const Results records = {ExampleOf({{"a", uint8, true, {2, 1}, "12", {}}, b}),
                           ExampleOf({{"a", uint8, true, {3, 3}, "xxxxxxxxx", {}}}),
                           ExampleOf({{"a", uint8, true, {1, 2}, "34", {}}, b})};
  RecordBatch batch(&schema);
  for (size_t i = 0; i < records.size(); ++i) EXPECT_EQ(batch.Add(records[i]).ok(), i != 1);
  batch::TestSink outputs;
  ASSERT_TRUE(batch.Write(false, {}, &outputs).ok());
  EXPECT_EQ(outputs.Contents()[0], (std::string{'1', 0, '2', 0, '3', '4', 0, 0}));
  EXPECT_EQ(outputs.Contents()[1], "bb");
}

}  // namespace
}  // namespace tfext::record
