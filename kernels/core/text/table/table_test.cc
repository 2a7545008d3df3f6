#include "kernels/core/text/table/table.h"

#include <gtest/gtest.h>

#include <thread>

#include "kernels/core/text/input/text_source.h"
#include "kernels/core/text/table/table_testing.h"

namespace tfext::text {
namespace {

using Results = std::vector<std::string>;

TableOptions TwoTexts() {
  return TableOf({ColumnOf("text", {int64_t{0}, int64_t{1}})}, {{"delimiter", ","}});
}

Results Read(const std::string& content, const TextSourceOptions& options = {}) {
  const TableOptions table = TwoTexts();
  return TextPass(content, NewTableFormat(table), options).Results();
}

// Of ASCII and the one character U+1D11E.
std::string Utf16(std::string_view text) {
  std::string wide = "\xff\xfe";
  for (size_t i = 0; i < text.size(); i += text[i] == '\xf0' ? 4 : 1) {
    wide += text[i] == '\xf0' ? std::string("\x34\xd8\x1e\xdd") : std::string{text[i], '\0'};
  }
  return wide;
}

TEST(TextSource, AReadMayEndAtAnyByteOfARow) {
  const std::string rows = "\"a\r\n\"\"b\" ,\U0001d11e\r\n\"\",c\rd\r\n";
  const std::string wrong = "t: line 5, column 1: the row has 1 cell";
  constexpr size_t kRead = size_t{128} << 10U;
  for (const size_t unit : {1, 2}) {
    for (size_t shift = 0; shift <= rows.size() + 1; ++shift) {
      const std::string text = "x," + std::string(kRead / unit - 3 - shift, 'y') + "\n" + rows;
      const Results found = Read(unit == 1 ? text : Utf16(text));
      ASSERT_EQ(found.size(), 4U);
      EXPECT_EQ(found[1], "[a\r\n\"b][\U0001d11e]");
      EXPECT_EQ(found[2], "[][c]");
      EXPECT_EQ(found[3].substr(0, wrong.size()), wrong);
    }
  }
}

TEST(TextSource, AStrayQuoteSpoilsOneRow) {
  const Results found = Read("1,\"a\n2,b\n3,\"c\"\n4,\"d\n5,e");
  ASSERT_EQ(found.size(), 5U);
  EXPECT_TRUE(StartsWith(found[0], "t: line 1, column 1: the quoted cell is not closed"));
  EXPECT_TRUE(StartsWith(found[3], "t: line 4, column 1: the quoted cell is not closed"));
  EXPECT_EQ(found[1] + found[2] + found[4], "[2][b][3][c][5][e]");
}

TEST(TextSource, ARowAboveTheLimitIsOneBadRow) {
  TextSourceOptions options;
  options.max_row_bytes = 10;
  const std::string error = ", byte 0: the row is longer than 10 bytes";
  EXPECT_EQ(
      Read("1,23456789\n1,234567890\r\n2," + std::string(300000, '"') + "\n3,4\n5,67890123456",
           options),
      (Results{"[1][23456789]", "t: line 2" + error, "t: line 3" + error, "[3][4]",
               "t: line 5" + error}));
  EXPECT_EQ(Read("1,234567890\n1,2", options), Results{"t: the first row is longer than 10 bytes"});
}

TEST(TextSource, ThreadsAndBlockSizesChangeNothing) {
  std::string content;
  for (int i = 0; i < 3000; ++i) content += i % 97 == 1 ? "bad\n" : Cat(i, ",\"\n", i, "\"\n");
  const TableOptions table = TwoTexts();
  const Results expected = TextPass(content, NewTableFormat(table), {}, 50).Results();
  ASSERT_GT(expected.size(), 90U);
  for (const size_t block_bytes : {1, 100, 5000}) {
    std::vector<std::thread> threads;
    TextPass pass(content, NewTableFormat(table), {"", block_bytes}, 50,
                  {4, [&](const auto& task) { threads.emplace_back(task); }});
    EXPECT_EQ(pass.Results(), expected);
    for (std::thread& thread : threads) thread.join();
  }
}

TEST(TextSource, RefusesTheStateOfALaterVersion) {
  const TableOptions table = TwoTexts();
  TextPass pass("1,2", NewTableFormat(table), {});
  Cursor state("\x02");
  EXPECT_EQ(pass.source().Restore(&state).code(), Code::kFailedPrecondition);
}

}  // namespace
}  // namespace tfext::text
