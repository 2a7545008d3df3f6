#include <cstdlib>

#include "kernels/core/capture/media/audio_tracker.h"
#include "kernels/core/capture/timeline/tracker_testing.h"
#include "kernels/core/testing/fuzzing.h"

namespace {

std::string Dialog(const std::string& first_line) {
  return first_line +
         "\r\ni: 1\r\nf: \"A\" <sip:a>;tag=1\r\nt: sip:b\r\nCSeq: 1 INVITE\r\n\r\na=group:BUNDLE "
         "0\r\n"
         "c=IN IP4 192.0.2.2\r\nm=audio 6004 RTP/AVP 96\r\na=mid:0\r\na=fmtp:96 octet-align=1\r\n"
         "a=candidate:1 1 udp 1 192.0.2.1 5004\r\n";
}

}  // namespace

std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const auto rtp = [](size_t type, size_t sequence, const std::string& payload) {
    return Ipv4Of(kUdp, UdpOf(6004, Big16(0x8000 | type) + Big16(sequence) + Big16(0) +
                                        Big16(16 * sequence) + "ssrc" + payload));
  };
  const std::string codes = "0123456789abcdef";
  const std::string invite =
      "INVITE sip:b SIP/2.0\r\nl: 69\r\n\r\nc=IN IP4 192.0.2.2\r\nm=audio 6004 RTP/AVP 96\r\n"
      "a=rtpmap:96 L16/8000/2\r\n";
  const std::string rtsp =
      "RTSP/1.0 200 OK\r\nl: 41\r\n\r\nm=audio 0 RTP/AVP 0\r\na=control:sound123\r\n";
  const std::string frame = Hex("2400 001c") + rtp(0, 0, codes).substr(28);
  const std::string datagram = UdpOf(5060, invite);
  return {TimedPackets({rtp(0, 0, codes), rtp(0, 2, codes), rtp(8, 1, codes),
                        rtp(101, 3, Hex("058a00a0")), rtp(0, 9, codes), rtp(11, 10, codes)}),
          TimedPackets({Ipv4Of(kTcp, TcpOf(16, 0, invite.substr(0, 40))),
                        Ipv4Of(kTcp, TcpOf(16, 40, invite.substr(40))), rtp(96, 0, codes)}),
          TimedPackets({Ipv4Of(kUdp, datagram.substr(48), 6),
                        Ipv4Of(kUdp, datagram.substr(0, 48), 0x2000), rtp(96, 0, codes)}),
          TimedPackets({Ipv4Of(kTcp, TcpOf(16, 0, rtsp)),
                        Ipv4Of(kTcp, TcpOf(16, rtsp.size() + 32, frame)),
                        Ipv4Of(kTcp, TcpOf(16, rtsp.size(), frame))}),
          TimedPackets({Ipv4Of(kUdp, UdpOf(5060, Dialog("INVITE sip:b SIP/2.0"))),
                        Ipv4Of(kUdp, UdpOf(5060, Dialog("SIP/2.0 200 OK"))), rtp(0, 0, codes),
                        rtp(9, 1, codes), rtp(18, 2, "0123456789"), rtp(0, 3, codes)})};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  // FFmpeg is not ours to fuzz, and its decoders do not resume exactly.
  setenv("TFE_FFMPEG", "/nonexistent", 1);
  const std::string input(data, data + size);
  Reporter reporter;
  const auto ignore = [](const Packet&) {};
  for (const auto& [chunk_ms, per_call] : {std::pair(0, false), {7, false}, {0, true}, {7, true}}) {
    AudioOptions options;
    options.media = {30, /*max_gap_ms=*/200, 9000000000, 2, {}, {}, {}};
    options.chunk_ms = chunk_ms;
    options.per_call = per_call;
    options.fields = Pick(AudioFields(per_call), {"audio", "received", "dtmf", "start_ns",
                                                  "sample_rate", "lost_packets", "side"});
    const auto new_tracker = [&] {
      return NewAudioTracker(options, Tunnels::kInner, {}, &reporter);
    };
    const Rows rows = Track(input, new_tracker, false, ignore);
    size_t received = 0;
    for (const auto& row : rows) {
      for (size_t i = 0; i < row[1].size(); ++i) {
        received += row[1][i] != 0 ? 1 : 0;
        if (row[1][i] == 0 && Load<int16_t>(&row[0][2 * i]) != 0) Require(false, "loss is silent");
      }
    }
    Require(received <= size, "no sample is made up");
    Require(rows == Track(input, new_tracker, true, ignore), "resuming changes nothing");
  }
  return 0;
}
