#include <gtest/gtest.h>

#include "kernels/core/capture/container/capture_testing.h"

namespace tfext::capture {
namespace {

using Results = std::vector<std::string>;

TEST(CaptureReader, ReadsEveryContainer) {
  const Results packets = {"one", "", std::string(300000, 'x')};
  EXPECT_EQ(ReadCapture(PcapOf(packets), /*resumes=*/true), packets);
  EXPECT_EQ(ReadCapture(Zstd(PcapngOf(packets)), /*resumes=*/true), packets);
  EXPECT_EQ(ReadCapture(SnoopOf(packets), /*resumes=*/true), packets);
  EXPECT_EQ(ReadCapture(Zlib(NetmonOf(packets)), /*resumes=*/true), packets);
}

TEST(CaptureReader, CutTailIsAFault) {
  for (std::string file : {PcapOf({"one", "two"}), PcapngOf({"one", "two"})}) {
    file.pop_back();
    EXPECT_EQ(ReadCapture(file), (Results{"one", "!"}));
  }
}

TEST(CaptureReader, InsertedGarbageCostsNoPacket) {
  const Results packets = {"one", "two", "three"};
  for (const auto make : {PcapOf, PcapngOf}) {
    std::string file = make(packets);
    file.insert(make({"one"}).size(), 37, '\xee');
    EXPECT_EQ(ReadCapture(file), (Results{"one", "!", "two", "three"}));
  }
}

TEST(CaptureReader, DamagedSectionHeaderDoesNotLendTheOldInterfaces) {
  std::string second = PcapngOf({});
  second.resize(28);
  second[8] = 0;
  const std::string packet = PcapngOf({"two"}).substr(PcapngOf({}).size());
  EXPECT_EQ(ReadCapture(PcapngOf({"one"}) + second + packet), (Results{"one", "!", "!"}));
}

TEST(CaptureReader, OldPcapMayHaveItsLengthsSwapped) {
  const std::string header = Words({0xa1b2c3d4, 0x20002, 0, 0, 3, 1});
  EXPECT_EQ(ReadCapture(header + Words({9, 9, 60, 3}) + "abc"), Results{"abc"});
}

TEST(PacketTime, RoundsDownAndSaturates) {
  EXPECT_EQ((PacketTime{1, 999999999999, 1000000000000}.Nanoseconds()), 1999999999);
  EXPECT_EQ((PacketTime{-2, 1, 2}.Nanoseconds()), -1500000000);
  EXPECT_EQ((PacketTime{UINT64_MAX, 0, 1}.Nanoseconds()), INT64_MAX);
  EXPECT_EQ((PacketTime{INT64_MIN, 0, 1}.Nanoseconds()), INT64_MIN);
}

}  // namespace
}  // namespace tfext::capture
