#include "kernels/core/text/libsvm/libsvm.h"

#include <gtest/gtest.h>

#include "kernels/core/text/input/text_testing.h"

namespace tfext::text {
namespace {

using Integers = std::vector<int64_t>;
using Floats = std::vector<float>;

Status Parse(const std::vector<std::string_view>& lines, const LibsvmOptions& options,
             batch::TestSink* sink) {
  return ParseInto(lines, [&] { return NewLibsvmParser(options); }, LibsvmOutputs(options), sink);
}

TEST(Libsvm, ReadsEveryPartOfALine) {
  batch::TestSink sink;
  ASSERT_TRUE(Parse({"+1:0.5 qid:7 4:2 1:-3 # 9:9", "-1"}, {}, &sink).ok());
  EXPECT_EQ(sink.Values<int64_t>(0), (Integers{0, 1, 0, 4}));
  EXPECT_EQ(sink.Values<float>(1), (Floats{-3, 2}));
  EXPECT_EQ(sink.Values<int64_t>(2), (Integers{2, 5}));
  EXPECT_EQ(sink.Values<float>(3), (Floats{1, -1}));
  EXPECT_EQ(sink.Values<int64_t>(4), (Integers{7, -1}));
  EXPECT_EQ(sink.Values<float>(5), (Floats{0.5, 1}));
}

TEST(Libsvm, ARowMayHaveAnyNumberOfLabels) {
  LibsvmOptions options;
  options.multilabel = true;
  batch::TestSink sink;
  ASSERT_TRUE(Parse({"3,5 0:1", " 1:1", "2"}, options, &sink).ok());
  EXPECT_EQ(sink.Values<float>(3), (Floats{3, 5, 2}));
  EXPECT_EQ(sink.Values<int64_t>(4), (Integers{0, 2, 2, 3}));
}

TEST(Libsvm, FieldsAreSortedWithTheirFeatures) {
  LibsvmOptions options;
  options.ffm = true;
  options.index_base = 1;
  batch::TestSink sink;
  ASSERT_TRUE(Parse({"1 8:3:0.5 9:1:2"}, options, &sink).ok());
  EXPECT_EQ(sink.Values<int64_t>(0), (Integers{0, 0, 0, 2}));
  EXPECT_EQ(sink.Values<int64_t>(3), (Integers{9, 8}));
}

TEST(Libsvm, AnErrorNamesTheArgumentThatHelps) {
  LibsvmOptions options;
  options.max_id = 3;
  for (const auto& [line, hint] : {std::pair{"1,2 0:1", "multilabel=True"},
                                   {"1 0:1:1", "ffm=True"},
                                   {"1 3:1", "index_base=1"},
                                   {"1 0:1 qid:2", "must follow"}}) {
    batch::TestSink sink;
    EXPECT_NE(Parse({line}, options, &sink).message().find(hint), std::string::npos) << line;
  }
}

TEST(Libsvm, CommentsAreNoRowsAndABadLineCostsOneRow) {
  const auto results =
      TextPass("# title\n1 0:1\n\n? 0:1\n0 1:1\n", NewLibsvmFormat({}), {}).Results();
  ASSERT_EQ(results.size(), 3U);
  EXPECT_TRUE(StartsWith(results[1], "t: line 4, ")) << results[1];
}

}  // namespace

}  // namespace tfext::text
