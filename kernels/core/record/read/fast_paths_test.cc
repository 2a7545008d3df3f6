// Entry patterns and reading into the outputs, each against the plain way.

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

#include "kernels/core/engine/batcher.h"
#include "kernels/core/record/parse/record_testing.h"
#include "kernels/core/record/read/record_sources.h"

namespace tfext::record {
namespace {

using Results = std::vector<std::string>;

FieldSpec Spec(const std::string& key, const char* dtype, std::vector<int64_t> shape) {
  FieldSpec field;
  field.name = field.key = key;
  field.dtype = DTypeByName(dtype);
  field.shape = std::move(shape);
  return field;
}

// Each output of the batch, or the error of its last record.
Results Parsed(const Schema& schema, const Results& earlier, const std::string& record) {
  RecordBatch batch(&schema);
  for (const std::string& other : earlier) EXPECT_TRUE(batch.Add(other).ok());
  batch.Clear();
  if (const Status status = batch.Add(record); !status.ok()) return {status.message()};
  batch::TestSink outputs;
  EXPECT_TRUE(batch.Write(false, {}, &outputs).ok());
  return outputs.Contents();
}

TEST(EntryPattern, NoChangedBitIsParsedDifferentlyForTheRecordBefore) {
  Schema schema = {Spec("a", "int16", {kAnySize, 2}), Spec("b", "bool", {2}),
                   Spec("c", "float32", {2}),         Spec("d", "int64", {kAnySize}),
                   Spec("e", "int16", {2, 2}),        Spec("e", "int16", {kAnySize, kAnySize})};
  const std::string numbers("\1\2\3\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff", 16);
  const std::string record = ExampleOf({{"a", schema[0].dtype, true, {2, 2}, "12345678", {}},
                                        {"b", schema[1].dtype, true, {2}, "\1\1", {}},
                                        {"c", schema[2].dtype, false, {2}, "abcdefgh", {}},
                                        {"d", schema[3].dtype, false, {2}, numbers, {}},
                                        {"e", schema[4].dtype, true, {2, 2}, "ABCDEFGH", {}}});
  for (size_t bit = 0; bit < 8 * record.size(); ++bit) {
    std::string changed = record;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    for (const std::string& next : {changed, record + changed, changed + record}) {
      ASSERT_EQ(Parsed(schema, {record}, next), Parsed(schema, {}, next)) << bit;
    }
  }
}

class LargeRecords : public testing::Test {
 protected:
  static constexpr int64_t kLarge = 140000;
  static constexpr int64_t kMedium = 20000;

  std::string Noise(size_t size) {
    std::string bytes(size, '\0');
    const uint32_t step = random_() | 1U;
    for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i * step >> 13U);
    return bytes;
  }

  // The keys come in any order, and some come twice or as another encoding.
  std::string Record() {
    const DType* const uint8 = DTypeByName("uint8");
    const Results noise = {Noise(kLarge), Noise(kMedium), Noise(random_() % 3000), Noise(kMedium)};
    const auto size = static_cast<int64_t>(noise[2].size());
    std::vector<FeatureValue> features = {{"large", uint8, true, {kLarge}, noise[0], {}},
                                          {"medium", uint8, true, {kMedium}, noise[1], {}},
                                          {"varying", uint8, true, {size}, noise[2], {}},
                                          {"unread", uint8, true, {kMedium}, noise[3], {}}};
    const uint32_t oddity = random_() % 12;
    if (oddity == 0) features.push_back({"medium", uint8, true, {kMedium}, noise[3], {}});
    if (oddity == 1) features.push_back({"medium", uint8, true, {kMedium}, "", {}});
    if (oddity == 2) features[1].shape = {2, kMedium / 2};
    std::shuffle(features.begin(), features.end(), random_);
    const std::string record = ExampleOf(features);
    return oddity == 3 ? ExampleOf({features[0]}) + record : record;
  }

  // Each output, place and fault. With `plain` the files are URLs, which are read in order.
  Results Read(const std::string& content, bool plain, const engine::BatchOptions& options,
               engine::Shard shard) {
    const MemoryFiles memory(content);
    const std::string path = plain ? "url://f" : "f";
    Reporter reporter;
    const RecordFiles files{&memory, &reporter, {path, path}, {-1, -1}, {"", ""}};
    RecordTable table(&files);
    std::vector<std::thread> threads;
    const Workers workers = {
        3, [&](std::function<void()> work) { threads.emplace_back(std::move(work)); }};
    engine::FaultPolicy faults(&reporter, false);
    batch::TestSink sink;
    const auto source =
        NewRecordSource(
            {&memory, &files.paths, shard, false, &reporter, &faults, &sink, workers, nullptr},
            {&files, &table, &schema_, SchemaOrigin::kStated, std::nullopt})
            .source;
    engine::Batcher batcher(source.get(), &faults, options);
    Results results;
    Status error;
    for (Step step; (step = batcher.Next(&error)) != Step::kEnd;) {
      if (step == Step::kFault) {
        results.push_back(error.message().substr(error.message().find(": ")));
        continue;
      }
      EXPECT_TRUE(source->Emit(&sink).ok());
      for (const std::string& output : sink.Contents()) results.push_back(output);
      adopted_[plain ? 1 : 0] += std::exchange(sink.adopted, 0) > 0 ? 1 : 0;
      sink.TakeBatch();
      results.push_back(batcher.Position());
    }
    for (std::thread& thread : threads) thread.join();
    return results;
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
  const Schema schema_ = {Spec("large", "uint8", {kLarge}), Spec("medium", "uint8", {kMedium}),
                          Spec("varying", "uint8", {kAnySize})};
  int adopted_[2] = {0, 0};
};

TEST_F(LargeRecords, LandingGivesTheSameBatchesFaultsAndPlaces) {
  for (int trial = 0; trial < 24; ++trial) {
    Results records(14);
    for (std::string& record : records) record = Record();
    std::string content = Framed(records);
    if (trial % 2 == 1) content[random_() % content.size()] ^= 4;
    if (trial % 3 == 1) content[Framed({records[0], records[1], records[2]}).size()] ^= 3;
    if (trial % 5 == 1) content.resize(content.size() - random_() % kLarge);
    const engine::BatchOptions options{1 + trial % 7, trial % 4 == 3};
    const engine::Shard shard = trial < 16 ? engine::Shard() : engine::Shard{trial % 3, 3};
    ASSERT_TRUE(Read(content, false, options, shard) == Read(content, true, options, shard))
        << trial;
  }
  EXPECT_GT(adopted_[0], 50);
  EXPECT_EQ(adopted_[1], 0);
}

}  // namespace
}  // namespace tfext::record
