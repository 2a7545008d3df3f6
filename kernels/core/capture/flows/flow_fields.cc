#include "kernels/core/capture/flows/flow_fields.h"

#include <cmath>
#include <optional>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {
namespace {

constexpr int64_t kNsPerMs = 1000000;

// A double cannot hold nanoseconds since 1970, but it can hold their whole milliseconds.
template <typename Integer>
double Milliseconds(Integer ns) {
  const Integer whole = ns / kNsPerMs;
  return static_cast<double>(whole) + static_cast<double>(ns % kNsPerMs) / kNsPerMs;
}

double Minimum(const Series& series) {
  return series.count == 0 ? 0 : static_cast<double>(series.min);
}

double Maximum(const Series& series) { return static_cast<double>(series.max); }

double Mean(const Series& series) {
  return static_cast<double>(series.sum) / static_cast<double>(std::max<uint64_t>(series.count, 1));
}

double SampleDeviation(const Series& series) {
  if (series.count < 2) return 0;
  // The squares about the mean's whole part are an exact integer, so nothing cancels.
  const unsigned __int128 whole = series.sum / series.count;
  const uint64_t rest = series.sum % series.count;
  const auto about_whole = static_cast<double>(series.squares - whole * series.sum - whole * rest);
  const auto count = static_cast<double>(series.count);
  const double about_mean = about_whole - std::pow(static_cast<double>(rest), 2) / count;
  return std::sqrt(std::max(about_mean, 0.0) / (count - 1));
}

constexpr std::pair<std::string_view, double (*)(const Series&)> kStatistics[] = {
    {"min_", Minimum}, {"mean_", Mean}, {"stddev_", SampleDeviation}, {"max_", Maximum}};

constexpr std::string_view kFlags[] = {"fin_packets", "syn_packets", "rst_packets", "psh_packets",
                                       "ack_packets", "urg_packets", "ece_packets", "cwr_packets"};

// In the order of their prefixes.
enum class Scope { kForward, kBackward, kBoth };
constexpr std::string_view kScopes[] = {"src2dst_", "dst2src_", "bidirectional_"};

// The packets of a flow in one direction, or in both.
struct Packets {
  const FlowSide& side() const {
    return flow.sides[(flow.source ^ static_cast<unsigned>(scope)) & 1U];
  }
  bool both() const { return scope == Scope::kBoth; }

  Series sizes() const {
    return both() ? flow.sides[0].sizes.With(flow.sides[1].sizes) : side().sizes;
  }
  const Arrivals& arrivals() const { return both() ? flow.arrivals : side().arrivals; }
  double Time(int64_t Arrivals::* which) const {
    return arrivals().first > arrivals().last ? 0 : Milliseconds(arrivals().*which);
  }
  uint64_t flagged(size_t bit) const {
    return both() ? flow.sides[0].flags[bit] + flow.sides[1].flags[bit] : side().flags[bit];
  }

  const Flow& flow;
  Scope scope;
};

using Row = FinishedFlows::value_type;
using Fields = std::vector<FlowField>;

void AddIdentity(Fields* fields) {
  const auto number = [fields](const std::string& name, auto get) {
    fields->push_back(FlowField::Number<int32_t>(name, get));
  };
  for (const unsigned end : {0, 1}) {
    const std::string prefix = end == 0 ? "src_" : "dst_";
    fields->push_back(FlowField::Bytes(
        prefix + "ip", [end](const Row& row) { return row.first.ips[row.second.SideOf(end)]; }));
    number(prefix + "port",
           [end](const Row& row) { return row.first.ports[row.second.SideOf(end)]; });
  }
  number("protocol", [](const Row& row) { return row.first.protocol; });
  number("ip_version", [](const Row& row) { return row.first.ip_version; });
  number("vlan_id", [](const Row& row) { return row.first.vlan_id; });
  number("end_reason", [](const Row& row) { return row.second.end; });
}

void AddMeasures(Scope scope, Fields* fields) {
  const auto add = [=](auto zero, std::string_view name, auto get) {
    fields->push_back(FlowField::Number<decltype(zero)>(
        Cat(kScopes[static_cast<int>(scope)], name),
        [scope, get](const Row& row) { return get(Packets{row.second, scope}); }));
  };
  const auto count = [&](std::string_view name, auto get) { add(int64_t{}, name, get); };
  const auto real = [&](std::string_view name, auto get) { add(double{}, name, get); };
  count("packets", [](const Packets& packets) { return packets.sizes().count; });
  count("bytes", [](const Packets& packets) { return packets.sizes().sum; });
  for (size_t bit = 0; bit < std::size(kFlags); ++bit) {
    count(kFlags[bit], [bit](const Packets& packets) { return packets.flagged(bit); });
  }
  real("first_seen_ms", [](const Packets& packets) { return packets.Time(&Arrivals::first); });
  real("last_seen_ms", [](const Packets& packets) { return packets.Time(&Arrivals::last); });
  real("duration_ms", [](const Packets& packets) {
    return static_cast<double>(Since(packets.arrivals().first, packets.arrivals().last)) / kNsPerMs;
  });
  for (const auto& [prefix, statistic] : kStatistics) {
    real(Cat(prefix, "ps"),
         [of = statistic](const Packets& packets) { return of(packets.sizes()); });
    real(Cat(prefix, "piat_ms"), [of = statistic](const Packets& packets) {
      return of(packets.arrivals().gaps) / kNsPerMs;
    });
  }
}

// A value for each of a flow's first `count` packets, padded with -1.
template <typename T, typename Get>
FlowField FirstPackets(const char* name, size_t count, Get get) {
  const auto fill = [count, get](const Row& row, T* cells) {
    const Flow& flow = row.second;
    for (size_t i = 0; i < count; ++i) {
      cells[i] =
          i < flow.first_packets.size() ? static_cast<T>(get(flow, flow.first_packets[i])) : -1;
    }
  };
  return FlowField::Array<T>(name, {static_cast<int64_t>(count)}, fill);
}

}  // namespace

std::vector<FlowField> NfstreamFields() {
  Fields fields;
  AddIdentity(&fields);
  for (const Scope scope : {Scope::kBoth, Scope::kForward, Scope::kBackward}) {
    AddMeasures(scope, &fields);
  }
  return fields;
}

std::vector<FlowField> FirstPacketFields(size_t first_packets, size_t first_bytes) {
  Fields fields;
  if (first_packets == 0) return fields;
  fields.push_back(FirstPackets<int64_t>(
      "splt_direction", first_packets,
      [](const Flow& flow, const FirstPacket& packet) { return packet.side ^ flow.source; }));
  fields.push_back(
      FirstPackets<int64_t>("splt_ps", first_packets,
                            [](const Flow&, const FirstPacket& packet) { return packet.size; }));
  fields.push_back(FirstPackets<double>("splt_piat_ms", first_packets,
                                        [](const Flow&, const FirstPacket& packet) {
                                          return static_cast<double>(packet.gap) / kNsPerMs;
                                        }));
  if (first_bytes == 0) return fields;
  fields.push_back(FlowField::Array<uint8_t>(
      "first_bytes", {static_cast<int64_t>(first_packets), static_cast<int64_t>(first_bytes)},
      [size = first_packets * first_bytes](const Row& row, uint8_t* cells) {
        const size_t held = row.second.first_bytes.copy(reinterpret_cast<char*>(cells), size);
        std::fill(cells + held, cells + size, 0);
      }));
  return fields;
}

}  // namespace tfext::capture
