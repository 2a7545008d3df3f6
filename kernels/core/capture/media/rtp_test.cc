#include "kernels/core/capture/media/rtp.h"

#include <gtest/gtest.h>

#include "kernels/core/capture/media/audio_tracker.h"
#include "kernels/core/capture/timeline/tracker_testing.h"

namespace tfext::capture {
namespace {

Samples Decoded(const PayloadFormat& format, const std::string& payload) {
  return Unpack(format, payload).value_or(Sound()).samples;
}

std::string RtpOf(size_t type, size_t sequence, size_t timestamp, const std::string& payload) {
  return Big16(0x8000 | type) + Big16(sequence) + Big16(0) + Big16(timestamp) + "ssrc" + payload;
}

TEST(ParseRtp, FindsThePayloadBetweenExtensionAndPadding) {
  const std::string bytes = Hex("b188 0102 00000304 00000506 0a0b0c0d bede0001 11223344 6162 0002");
  const RtpPacket packet = ParseRtp(bytes, false).value_or(RtpPacket{});
  EXPECT_EQ(packet.payload_type, 8);
  EXPECT_EQ(packet.sequence, 0x0102);
  EXPECT_EQ(packet.timestamp, 0x0304U);
  EXPECT_EQ(packet.ssrc, 0x0506U);
  EXPECT_EQ(packet.payload, "ab");
}

TEST(ParseRtp, RefusesWhatOnlyLooksLikeRtp) {
  EXPECT_FALSE(ParseRtp(RtpOf(0, 1, 0, "").substr(0, 11), false));
  EXPECT_FALSE(ParseRtp(Hex("4000 0001 00000000 00000001 61"), false)) << "version 1";
  const std::string report = Hex("80c8 0006 00000001") + std::string(20, 'x');
  EXPECT_TRUE(ParseRtp(report, false).value_or(RtpPacket{}).could_be_rtcp());
  EXPECT_FALSE(ParseRtp(Hex("a000 0001 00000000 00000001 61ff"), false)) << "too much padding";
}

// The ends of the tables in ITU-T G.711, scaled to 16 bits.
TEST(PayloadFormat, ExpandsBothLaws) {
  EXPECT_EQ(Decoded(PayloadFormat::OfStaticType(0), Hex("00 7f 80 ff")),
            (Samples{-32124, 0, 32124, 0}));
  EXPECT_EQ(Decoded(PayloadFormat::OfStaticType(8), Hex("2a 55 aa d5")),
            (Samples{-32256, -8, 32256, 8}));
}

TEST(PayloadFormat, AveragesTheChannelsOfL16) {
  const PayloadFormat format = PayloadFormat::Parse("l16/16000/2");
  EXPECT_EQ(format.rate, 16000U);
  EXPECT_EQ(Decoded(format, Hex("0100 0300 fffe fffc")), (Samples{512, -3}));
}

class AudioTrackerTest : public testing::TestWithParam<bool> {
 protected:
  // Each row's `received`, with a character for every 160 samples, and its key presses.
  std::vector<std::string> Run(const std::vector<std::string>& packets) {
    AudioOptions options;
    options.media.max_gap_ms = 1000;
    options.media.idle_timeout_ns = INT64_MAX;
    options.fields = Pick(AudioFields(false), {"received", "dtmf"});
    const auto new_tracker = [&] {
      return NewAudioTracker(options, Tunnels::kInner, {}, &reporter_);
    };
    std::vector<std::string> datagrams;
    datagrams.reserve(packets.size());
    for (const std::string& rtp : packets) datagrams.push_back(Ipv4Of(kUdp, UdpOf(6004, rtp)));
    std::vector<std::string> rows;
    for (const auto& row : Track(TimedPackets(datagrams), new_tracker, GetParam(), [](auto&) {})) {
      std::string text;
      for (size_t at = 0; at < row[0].size(); at += 160) text += row[0][at] != 0 ? '#' : '.';
      rows.push_back(text + row[1]);
    }
    return rows;
  }

  static std::string Talk(size_t number, size_t type = 0) {
    return RtpOf(type, number, 160 * number, std::string(160, 'u'));
  }

  Reporter reporter_;
};

INSTANTIATE_TEST_SUITE_P(Resuming, AudioTrackerTest, testing::Bool());

TEST_P(AudioTrackerTest, PlacesLateAndRepeatedPacketsAndLeavesAGapForALostOne) {
  EXPECT_EQ(Run({Talk(0), Talk(1), Talk(3), Talk(2), Talk(3), Talk(5)}),
            std::vector<std::string>{"####.#[]"});
}

TEST_P(AudioTrackerTest, APressThatIsSentManyTimesIsOneDigit) {
  const auto press = [](size_t sequence, const char* payload) {
    return RtpOf(101, sequence, 320, Hex(payload));
  };
  EXPECT_EQ(
      Run({Talk(0), Talk(1), press(2, "070a00a0"), press(3, "078a0140"), press(4, "078a0140")}),
      std::vector<std::string>{"##[7]"});
}

TEST_P(AudioTrackerTest, ATypeThatNothingDescribesIsReportedAndNotPlayed) {
  EXPECT_TRUE(Run({Talk(0, 99), Talk(1, 99), Talk(2, 99)}).empty());
  ASSERT_EQ(reporter_.messages().size(), 1U);
  EXPECT_NE(reporter_.messages()[0].find("payload type 99"), std::string::npos);
}

}  // namespace

}  // namespace tfext::capture
