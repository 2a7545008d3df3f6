#include "kernels/core/capture/flow_columns.h"

#include <cmath>
#include <optional>

#include "kernels/core/base/bytes.h"
#include "kernels/core/capture/timeline.h"

namespace tfext {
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

bool RemovePrefix(std::string_view prefix, std::string_view* name) {
  if (!StartsWith(*name, prefix)) return false;
  name->remove_prefix(prefix.size());
  return true;
}

// Nothing for an unknown name.
std::optional<Status> EmitMeasure(std::string_view name, Scope scope, const FinishedFlows& flows,
                                  Columns* columns) {
  const auto of = [&](size_t row) { return Packets{flows[row].second, scope}; };
  const auto counts = [&](const auto& get) { return columns->AddNumbers<int64_t>(get); };
  const auto reals = [&](const auto& get) { return columns->AddNumbers<double>(get); };
  if (name == "packets") return counts([&](size_t row) { return of(row).sizes().count; });
  if (name == "bytes") return counts([&](size_t row) { return of(row).sizes().sum; });
  if (name == "first_seen_ms") {
    return reals([&](size_t row) { return of(row).Time(&Arrivals::first); });
  }
  if (name == "last_seen_ms") {
    return reals([&](size_t row) { return of(row).Time(&Arrivals::last); });
  }
  if (name == "duration_ms") {
    return reals([&](size_t row) {
      return static_cast<double>(Since(of(row).arrivals().first, of(row).arrivals().last)) /
             kNsPerMs;
    });
  }
  for (size_t bit = 0; bit < std::size(kFlags); ++bit) {
    if (name == kFlags[bit]) return counts([&](size_t row) { return of(row).flagged(bit); });
  }
  for (const auto& statistic : kStatistics) {
    if (!RemovePrefix(statistic.first, &name)) continue;
    if (name == "ps") return reals([&](size_t row) { return statistic.second(of(row).sizes()); });
    if (name != "piat_ms") break;
    return reals([&](size_t row) { return statistic.second(of(row).arrivals().gaps) / kNsPerMs; });
  }
  return std::nullopt;
}

template <typename T, typename Get>
Status EmitFirstPackets(const FinishedFlows& flows, size_t count, Columns* columns,
                        const Get& get) {
  return columns->AddArrays<T>({static_cast<int64_t>(count)}, [&](size_t row, T* cells) {
    const Flow& flow = flows[row].second;
    for (size_t i = 0; i < count; ++i) {
      cells[i] =
          i < flow.first_packets.size() ? static_cast<T>(get(flow, flow.first_packets[i])) : -1;
    }
  });
}

std::optional<Status> EmitIdentity(std::string_view name, const FinishedFlows& flows,
                                   Columns* columns) {
  const auto numbers = [&](const auto& get) { return columns->AddNumbers<int32_t>(get); };
  const auto key = [&](size_t row) -> const FlowKey& { return flows[row].first; };
  if (name == "protocol") return numbers([&](size_t row) { return key(row).protocol; });
  if (name == "ip_version") return numbers([&](size_t row) { return key(row).ip_version; });
  if (name == "vlan_id") return numbers([&](size_t row) { return key(row).vlan_id; });
  if (name == "end_reason") return numbers([&](size_t row) { return flows[row].second.end; });
  const unsigned other = RemovePrefix("dst_", &name) ? 1 : 0;
  if (other == 0 && !RemovePrefix("src_", &name)) return std::nullopt;
  const auto side = [&](size_t row) { return (flows[row].second.source ^ other) & 1U; };
  if (name == "port") return numbers([&](size_t row) { return key(row).ports[side(row)]; });
  if (name != "ip") return std::nullopt;
  return columns->AddAddresses([&](size_t row) -> auto& { return key(row).ips[side(row)]; });
}

}  // namespace

Status EmitFlowColumn(std::string_view name, const FinishedFlows& flows, size_t first_packets,
                      size_t first_bytes, Columns* columns) {
  if (name == "splt_direction") {
    return EmitFirstPackets<int64_t>(flows, first_packets, columns, [](auto& flow, auto& packet) {
      return packet.side ^ flow.source;
    });
  }
  if (name == "splt_ps") {
    return EmitFirstPackets<int64_t>(flows, first_packets, columns,
                                     [](auto&, auto& packet) { return packet.size; });
  }
  if (name == "splt_piat_ms") {
    return EmitFirstPackets<double>(flows, first_packets, columns, [](auto&, auto& packet) {
      return static_cast<double>(packet.gap) / kNsPerMs;
    });
  }
  if (name == "first_bytes") {
    const size_t size = first_packets * first_bytes;
    return columns->AddArrays<uint8_t>(
        {static_cast<int64_t>(first_packets), static_cast<int64_t>(first_bytes)},
        [&](size_t row, uint8_t* cells) {
          const size_t held =
              flows[row].second.first_bytes.copy(reinterpret_cast<char*>(cells), size);
          std::fill(cells + held, cells + size, 0);
        });
  }
  std::optional<Status> status = EmitIdentity(name, flows, columns);
  for (size_t scope = 0; scope < std::size(kScopes); ++scope) {
    if (std::string_view rest = name; RemovePrefix(kScopes[scope], &rest)) {
      status = EmitMeasure(rest, static_cast<Scope>(scope), flows, columns);
    }
  }
  return status ? *status : InvalidArgument("a flow has no field ", Quoted(name));
}

}  // namespace tfext
