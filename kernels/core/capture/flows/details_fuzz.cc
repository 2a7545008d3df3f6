#include "kernels/core/capture/flows/detailed_tracker.h"
#include "kernels/core/capture/names/names_testing.h"
#include "kernels/core/capture/timeline/tracker_testing.h"
#include "kernels/core/testing/fuzzing.h"

// A byte of options, then packets.
std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::string hello = HelloFor("a.example");
  const std::string record = RecordOf(hello);
  const auto segment = [](size_t flags, size_t seq, const std::string& bytes) {
    return Ipv4Of(kTcp, TcpOf(flags, seq, bytes));
  };
  const auto datagram = [](size_t port, const std::string& bytes) {
    return Ipv6Of(kUdp, UdpOf(port, bytes));
  };
  const std::string to_dns = Hex("138c 0035") + TcpOf(24, 1, Sized(QuestionFor("tcp"))).substr(4);
  const std::string packets = TimedPackets(
      {segment(2, 0, ""), segment(24, 41, record.substr(40)), segment(24, 1, record.substr(0, 40)),
       segment(4, 9, ""), segment(16, 9, ""), datagram(53, QuestionFor("udp")),
       Ipv4Of(kTcp, to_dns), datagram(443, InitialOf(CryptoFrame(9, hello.substr(9)))),
       datagram(443, InitialOf(CryptoFrame(0, hello.substr(0, 9)))),
       Ipv4Of(1, Hex("0800 0000 00000000"), 2), Ipv4Of(1, Hex("0800 0000 00000000"), 0x2000)});
  return {Hex("00") + packets, Hex("01") + packets, Hex("0e") + packets};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  if (size == 0) return 0;
  const std::string input(data + 1, data + size);
  FlowOptions options{9000000000, 5000000000, /*max_flows=*/4, /*first_packets=*/2, {}, {}};
  Require(options.first_bytes.Configure(24, "payload", {"sni"}).ok(), "the names are known");
  DetailOptions details;
  details.is_cic = data[0] % 4 == 1;
  details.tcp_end = data[0] % 4 == 2;
  details.emit_after = data[0] / 4 % 8;
  details.first_headers = options.first_bytes.OfHeaders(30);
  details.first_lengths = true;
  details.names = {true, true, true, true};
  options.fields = DetailFields(2, 24, 30);
  if (details.is_cic) {
    for (const FlowField& field : CicFields()) options.fields.push_back(field);
  }
  const auto track = [&](bool resumes) {
    return Track(
        input, [&] { return NewDetailedTracker(options, details, Tunnels::kInner, {}); }, resumes,
        [](const Packet&) {});
  };
  Require(track(false) == track(true), "resuming changes nothing");
  return 0;
}
