#include "kernels/core/capture/flows/detailed_tracker.h"
#include "kernels/core/capture/timeline/tracker_testing.h"
#include "kernels/core/testing/fuzzing.h"

std::vector<std::string> tfext::StartingInputs() {
  using namespace capture;
  const std::string syn = Ipv4Of(kTcp, TcpOf(2, 0, ""));
  const std::string datagram = UdpOf(53, std::string(24, 'x'));
  return {TimedPackets({syn, Ipv4Of(kTcp, TcpOf(16, 1, "text")), Ipv6Of(kUdp, datagram), syn}),
          TimedPackets({Ipv4Of(kUdp, datagram.substr(16), 2), Ipv4Of(4, syn),
                        Ipv4Of(kUdp, datagram.substr(0, 16), 0x2000), Ipv4Of(1, datagram)})};
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tfext;
  using namespace tfext::capture;
  const std::string input(data, data + size);
  FlowOptions options{1000000000, 5000000000, /*max_flows=*/3, /*first_packets=*/2, {}, {}};
  Require(options.first_bytes.Configure(24, "network", {"ip"}).ok(), "the names are known");
  const auto new_tracker = [&] { return NewFlowTracker(options, Tunnels::kInner, {}); };
  std::vector<FlowField> table = NfstreamFields();
  for (const FlowField& field : FirstPacketFields(2, 24)) table.push_back(field);
  options.fields =
      Pick(table, {"bidirectional_packets", "src_ip", "dst_port", "end_reason", "src2dst_stddev_ps",
                   "splt_piat_ms", "first_bytes", "dst2src_first_seen_ms",
                   "bidirectional_stddev_piat_ms", "bidirectional_duration_ms"});

  int64_t uncounted = 0;
  const Rows flows = Track(input, new_tracker, false, [&](const Packet& packet) {
    Headers headers;
    Decode(packet, Tunnels::kOuter, &headers);
    uncounted += headers.is_ip() ? 1 : 0;
  });
  for (const auto& flow : flows) uncounted -= Load<int64_t>(flow[0].data());
  Require(uncounted == 0, "every IP packet is in exactly one flow");
  Require(flows == Track(input, new_tracker, true, [](const Packet&) {}),
          "resuming changes nothing");
  const DetailOptions details;
  const auto new_detailed = [&] {
    return NewDetailedTracker(options, details, Tunnels::kInner, {});
  };
  Require(flows == Track(input, new_detailed, true, [](const Packet&) {}), "the trackers agree");
  return 0;
}
