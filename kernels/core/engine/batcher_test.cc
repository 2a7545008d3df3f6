#include "kernels/core/engine/batcher.h"

#include <gtest/gtest.h>

#include <vector>

namespace tfext::engine {
namespace {

// A letter is a row, '!' is damage and '?' is a fault that cannot be skipped.
class Letters : public Source {
 public:
  explicit Letters(std::vector<std::string> splits) : splits_(std::move(splits)) {}

  Status CountSplits(int64_t* count) override {
    *count = static_cast<int64_t>(splits_.size());
    return {};
  }
  void Begin(const Split& split) override { rest_ = splits_[split.index]; }
  Step Fill(int64_t limit, Fault* fault) override {
    while (rows() < limit) {
      if (rest_.empty()) return Step::kEnd;
      const char letter = rest_[0];
      rest_.erase(0, 1);
      if (letter == '!' || letter == '?') {
        *fault = {DataLoss(std::string(1, letter)), "letters", letter == '!'};
        return Step::kFault;
      }
      batch += letter;
    }
    return Step::kItem;
  }
  int64_t rows() const override { return static_cast<int64_t>(batch.size()); }
  Status Emit(batch::BatchSink*) override { return {}; }
  void Clear() override { batch.clear(); }
  void Save(std::string* state) const override { *state += rest_; }
  Status Restore(Cursor* state) override {
    rest_ = state->Take(state->remaining());
    return {};
  }

  std::string batch;

 private:
  std::vector<std::string> splits_;
  std::string rest_;
};

// The results, each followed by a space. A new batcher takes over after every one, if `resumes`.
std::string Results(const std::vector<std::string>& splits, const BatchOptions& options,
                    bool resumes, bool skips = false, int64_t max_errors = FaultPolicy::kNoLimit) {
  Reporter reporter;
  std::string results;
  std::string position;
  while (true) {
    Letters letters(splits);
    FaultPolicy faults(&reporter, skips, max_errors);
    Batcher batcher(&letters, &faults, options);
    EXPECT_TRUE(position.empty() || batcher.Restore(position).ok());
    do {
      Status error;
      const Step step = batcher.Next(&error);
      if (step == Step::kEnd) return results;
      results += (step == Step::kItem ? letters.batch : error.message()) + " ";
    } while (!resumes);
    position = batcher.Position();
  }
}

class BatcherTest : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(WithAndWithoutResuming, BatcherTest, testing::Bool());

TEST_P(BatcherTest, BatchesSpanSplitsButNotEpochs) {
  EXPECT_EQ(Results({"ab", "", "cde"}, {3, false, 7, 2}, GetParam()), "abc de abc de ");
  EXPECT_EQ(Results({"ab", "", "cde"}, {3, true, 7, 2}, GetParam()), "abc abc ");
}

TEST_P(BatcherTest, RowsBeforeAFaultComeFirst) {
  EXPECT_EQ(Results({"a!!bc", "d!"}, {2}, GetParam()), "a ! ! bc d ! ");
}

TEST_P(BatcherTest, UnderDropRemainderRowsWaitForTheNextBatch) {
  EXPECT_EQ(Results({"a!b!", "cd"}, {3, true}, GetParam()), "! ! abc ");
}

TEST_P(BatcherTest, SkippingPassesOnlyDamage) {
  EXPECT_EQ(Results({"a!bc?d"}, {2}, GetParam(), true), "ab c ? d ");
}

TEST_P(BatcherTest, FaultsPastTheLimitAreRaised) {
  const std::string refused = "!; that is more faults than max_errors=2 ";
  EXPECT_EQ(Results({"a!b!", "c!d"}, {2}, GetParam(), true, 2), "ab c " + refused + "d ");
}

// The first epoch does not count, since an earlier job may have used it up.
TEST_P(BatcherTest, EndlessEpochsEndIfOneYieldsNothing) {
  EXPECT_EQ(Results({"a!"}, {2, true, 0, BatchOptions::kEndless}, GetParam()), "! ! ");
}

TEST(Batcher, RefusesAPositionThatDoesNotFit) {
  Letters letters({"a", "b!c"});
  Reporter reporter;
  FaultPolicy raising(&reporter, false);
  FaultPolicy skipping(&reporter, true);
  Batcher batcher(&letters, &raising, {3});
  Status error;
  ASSERT_EQ(batcher.Next(&error), Step::kItem);
  const std::string at_error = batcher.Position();
  letters.Clear();  // Restoring needs a source without rows, as a new one is.
  EXPECT_FALSE(Batcher(&letters, &skipping, {3}).Restore(at_error).ok());
  EXPECT_FALSE(Batcher(&letters, &raising, {3}).Restore(at_error.substr(0, 20)).ok());
}

}  // namespace
}  // namespace tfext::engine
