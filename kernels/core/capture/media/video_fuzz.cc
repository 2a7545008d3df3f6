#include "kernels/core/capture/media/video_tracker.h"
#include "kernels/core/capture/timeline/tracker_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const auto rtp = [](size_t type, size_t sequence, size_t frame, const char* payload) {
    return Ipv4Of(kUdp, UdpOf(6004, Big16(0x8000 | type) + Big16(sequence) + Big16(0) +
                                        Big16(3600 * frame) + "ssrc" + Hex(payload)));
  };
  constexpr size_t kMarker = 0x80;
  return {
      TimedPackets({rtp(96, 0, 0, "78 0004 67420080 0002 6880"), rtp(96 | kMarker, 2, 0, "7c45 aa"),
                    rtp(96, 1, 0, "7c85 8899"), rtp(96 | kMarker, 4, 2, "4188"),
                    rtp(97 | kMarker, 5, 3, "10 000000 9d012a")})};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  const std::string input(data, data + size);
  VideoOptions options;
  const PayloadFormats formats = {{96, PayloadFormat::Parse("H264")},
                                  {97, PayloadFormat::Parse("VP8")}};
  options.media = {30, /*max_gap_ms=*/200, 9000000000, 2, formats, {}, {}};
  options.decode = false;
  options.fields = Pick(VideoFields(options), {"data", "timestamp_ns", "keyframe", "complete"});
  Reporter reporter;
  const auto new_tracker = [&] { return NewVideoTracker(options, Tunnels::kInner, {}, &reporter); };
  const auto ignore = [](const Packet&) {};
  Require(Track(input, new_tracker, false, ignore) == Track(input, new_tracker, true, ignore),
          "resuming changes nothing");
  return 0;
}
