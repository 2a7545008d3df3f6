#include "kernels/core/capture/flows/flow_tracker.h"

#include <gtest/gtest.h>

#include "kernels/core/capture/timeline/tracker_testing.h"

namespace tfext::capture {
namespace {

// TimedPackets() puts this much time between packets.
constexpr uint64_t kStepNs = 20000000;

// For each flow: packets out, packets back, destination port, and why it ended.
using Flows = std::vector<std::array<int64_t, 4>>;

std::string Udp(size_t port) { return Ipv4Of(kUdp, UdpOf(port, "data")); }

std::string Reversed(std::string packet) {
  std::swap_ranges(&packet[12], &packet[16], &packet[16]);
  std::swap_ranges(&packet[20], &packet[22], &packet[22]);
  return packet;
}

int64_t Ended(FlowEnd end) { return static_cast<int64_t>(end); }

// Without and with a restore every few packets.
class FlowTrackerTest : public testing::TestWithParam<bool> {
 protected:
  FlowTrackerTest() {
    options_.idle_timeout_ns = options_.active_timeout_ns = INT64_MAX;
    options_.max_flows = 100;
    options_.fields =
        Pick(NfstreamFields(), {"src2dst_packets", "dst2src_packets", "dst_port", "end_reason"});
  }

  Flows Run(const std::vector<std::string>& packets, engine::Shard shard = {}) const {
    const auto new_tracker = [&] { return NewFlowTracker(options_, Tunnels::kInner, shard); };
    Flows flows;
    for (const auto& row : Track(TimedPackets(packets), new_tracker, GetParam(), [](auto&) {})) {
      flows.push_back({Load<int64_t>(row[0].data()), Load<int64_t>(row[1].data()),
                       Load<int32_t>(row[2].data()), Load<int32_t>(row[3].data())});
    }
    return flows;
  }

  FlowOptions options_;
};

INSTANTIATE_TEST_SUITE_P(Resuming, FlowTrackerTest, testing::Bool());

TEST_P(FlowTrackerTest, BothDirectionsAreOneFlow) {
  EXPECT_EQ(Run({Udp(1), Udp(2), Reversed(Udp(1)), Udp(1)}), (Flows{{1, 0, 2, 0}, {2, 1, 1, 0}}));
}

TEST_P(FlowTrackerTest, TheSenderOfTheSynIsTheSource) {
  const std::string syn = Ipv4Of(kTcp, TcpOf(2, 0, ""));
  const std::string ack = Reversed(Ipv4Of(kTcp, TcpOf(16, 0, "")));
  EXPECT_EQ(Run({ack, ack, syn}), (Flows{{1, 2, 5060, 0}}));
}

TEST_P(FlowTrackerTest, SilenceEndsAFlow) {
  options_.idle_timeout_ns = 3 * kStepNs;
  EXPECT_EQ(Run({Udp(1), Udp(2), Udp(2), Udp(1)}),
            (Flows{{1, 0, 1, Ended(FlowEnd::kIdle)}, {2, 0, 2, 0}, {1, 0, 1, 0}}));
}

TEST_P(FlowTrackerTest, ALongFlowGoesOnAsANewOne) {
  options_.active_timeout_ns = 3 * kStepNs;
  EXPECT_EQ(Run(std::vector(5, Udp(1))), (Flows{{3, 0, 1, Ended(FlowEnd::kActive)}, {2, 0, 1, 0}}));
}

TEST_P(FlowTrackerTest, AFullTableEndsTheFlowThatWasIdleLongest) {
  options_.max_flows = 2;
  EXPECT_EQ(Run({Udp(1), Udp(2), Udp(1), Udp(3)}),
            (Flows{{1, 0, 2, Ended(FlowEnd::kEvicted)}, {2, 0, 1, 0}, {1, 0, 3, 0}}));
}

TEST_P(FlowTrackerTest, AFragmentBeforeItsFirstStillGetsThePorts) {
  const std::string datagram = UdpOf(53, std::string(24, 'x'));
  EXPECT_EQ(
      Run({Ipv4Of(kUdp, datagram.substr(16), 2), Ipv4Of(kUdp, datagram.substr(0, 16), 0x2000)}),
      (Flows{{2, 0, 53, 0}}));
}

TEST_P(FlowTrackerTest, EachFlowIsWholeInOneShard) {
  std::vector<std::string> packets;
  for (size_t port = 1; port <= 30; ++port) {
    packets.insert(packets.end(), {Udp(port), Reversed(Udp(port))});
  }
  Flows together;
  for (const int64_t index : {0, 1, 2}) {
    const Flows share = Run(packets, {index, 3});
    EXPECT_FALSE(share.empty());
    together.insert(together.end(), share.begin(), share.end());
  }
  std::sort(together.begin(), together.end());
  EXPECT_EQ(together, Run(packets));
}

}  // namespace

}  // namespace tfext::capture
