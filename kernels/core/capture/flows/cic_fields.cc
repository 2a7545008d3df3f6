// The columns of the corrected CICFlowMeter, in its order and with its spelling.

#include <cmath>

#include "kernels/core/capture/decode/address_text.h"
#include "kernels/core/capture/flows/flow_fields.h"

namespace tfext::capture {
namespace {

using Row = FinishedFlows::value_type;
using Counts = const CicCounts&;
using Side = const CicSide&;

constexpr std::string_view kSides[] = {"Fwd", "Bwd"};
enum FlagBit { kFin, kSyn, kRst, kPsh, kAck, kUrg, kEce, kCwr };

template <typename Part, typename Whole>
double Ratio(Part part, Whole whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double PerSecond(uint64_t amount, int64_t microseconds) {
  return Ratio(amount, microseconds) * 1e6;
}

Sample SizesOf(Counts flow) { return flow.sides[0].sizes.With(flow.sides[1].sizes); }

double Statistic(std::string_view name, const Sample& sample) {
  if (name == "Mean") return sample.Mean();
  if (name == "Std") return std::sqrt(sample.Variance());
  if (name == "Variance") return sample.Variance();
  return static_cast<double>(name == "Min" ? sample.min() : sample.max());
}

// Integers become int64 columns, and the rest float64.
class Table {
 public:
  template <typename Get>
  void Add(const std::string& name, Get get) {
    constexpr bool kIsWhole = std::is_integral_v<std::invoke_result_t<Get, Counts>>;
    fields.push_back(FlowField::Number<std::conditional_t<kIsWhole, int64_t, double>>(
        name, [get](const Row& row) { return get(*row.second.cic); }));
  }

  // The same column for each direction, whose name goes between `front` and `back`.
  template <typename Get>
  void AddBoth(std::string_view front, std::string_view back, Get get) {
    for (const size_t side : {0, 1}) AddSide(Cat(front, kSides[side], back), side, get);
  }

  template <typename Get>
  void AddSide(const std::string& name, size_t side, Get get) {
    Add(name, [side, get](Counts flow) { return get(flow.sides[side]); });
  }

  template <typename Get>
  void AddStatistics(const std::string& subject, const std::vector<std::string_view>& names,
                     Get get) {
    for (const std::string_view name : names) {
      Add(Cat(subject, " ", name), [name, get](Counts flow) { return Statistic(name, get(flow)); });
    }
  }

  std::vector<FlowField> fields;
};

void AddIdentity(Table* table) {
  table->fields.push_back(ComputedText("Flow ID", [](const Row& row) {
    const FlowKey& key = row.first;
    const unsigned source = row.second.SideOf(0);
    return Cat(IpText(key.ips[source]), "-", IpText(key.ips[source ^ 1U]), "-", key.ports[source],
               "-", key.ports[source ^ 1U], "-", key.protocol);
  }));
  for (const unsigned end : {0, 1}) {
    const std::string prefix = end == 0 ? "Src " : "Dst ";
    table->fields.push_back(FlowField::Bytes(
        prefix + "IP", [end](const Row& row) { return row.first.ips[row.second.SideOf(end)]; }));
    table->fields.push_back(FlowField::Number<int32_t>(prefix + "Port", [end](const Row& row) {
      return row.first.ports[row.second.SideOf(end)];
    }));
  }
  table->fields.push_back(
      FlowField::Number<int32_t>("Protocol", [](const Row& row) { return row.first.protocol; }));
  table->Add("Timestamp", [](Counts flow) { return flow.first; });
  table->Add("Flow Duration", [](Counts flow) { return flow.duration(); });
}

void AddSizesAndGaps(Table* table) {
  table->AddSide("Total Fwd Packet", 0, [](Side side) { return side.sizes.count; });
  table->AddSide("Total Bwd packets", 1, [](Side side) { return side.sizes.count; });
  table->AddBoth("Total Length of ", " Packet", [](Side side) { return side.sizes.sum; });
  for (const size_t side : {0, 1}) {
    table->AddStatistics(Cat(kSides[side], " Packet Length"), {"Max", "Min", "Mean", "Std"},
                         [side](Counts flow) { return flow.sides[side].sizes; });
  }
  table->Add("Flow Bytes/s", [](Counts flow) {
    return flow.duration() == 0 ? -1 : PerSecond(SizesOf(flow).sum, flow.duration());
  });
  table->Add("Flow Packets/s", [](Counts flow) {
    return flow.duration() == 0 ? -1 : PerSecond(flow.packets, flow.duration());
  });
  table->AddStatistics("Flow IAT", {"Mean", "Std", "Max", "Min"},
                       [](Counts flow) { return flow.gaps; });
  for (const size_t side : {0, 1}) {
    table->AddSide(Cat(kSides[side], " IAT Total"), side,
                   [](Side own) { return own.gaps.total(); });
    table->AddStatistics(Cat(kSides[side], " IAT"), {"Mean", "Std", "Max", "Min"},
                         [side](Counts flow) { return flow.sides[side].gaps; });
  }
}

void AddFlagsAndRates(Table* table) {
  using Flag = std::pair<const char*, FlagBit>;
  for (const Flag& flag : {Flag{" PSH Flags", kPsh}, {" URG Flags", kUrg}, {" RST Flags", kRst}}) {
    table->AddBoth("", flag.first, [bit = flag.second](Side side) { return side.flags[bit]; });
  }
  table->AddBoth("", " Header Length", [](Side side) { return side.header_bytes; });
  for (const size_t side : {0, 1}) {
    table->Add(Cat(kSides[side], " Packets/s"), [side](Counts flow) {
      return PerSecond(flow.sides[side].sizes.count, flow.duration());
    });
  }
  table->AddStatistics("Packet Length", {"Min", "Max", "Mean", "Std", "Variance"}, SizesOf);
  for (const Flag& flag : {Flag{"FIN", kFin},
                           {"SYN", kSyn},
                           {"RST", kRst},
                           {"PSH", kPsh},
                           {"ACK", kAck},
                           {"URG", kUrg},
                           {"CWR", kCwr},
                           {"ECE", kEce}}) {
    table->Add(Cat(flag.first, " Flag Count"), [bit = flag.second](Counts flow) {
      return flow.sides[0].flags[bit] + flow.sides[1].flags[bit];
    });
  }
  table->Add("Down/Up Ratio", [](Counts flow) {
    return Ratio(flow.sides[1].sizes.count, flow.sides[0].sizes.count);
  });
  table->Add("Average Packet Size", [](Counts flow) { return SizesOf(flow).Mean(); });
  table->AddBoth("", " Segment Size Avg", [](Side side) { return side.sizes.Mean(); });
}

void AddBulksAndSubflows(Table* table) {
  for (const size_t side : {0, 1}) {
    table->AddSide(Cat(kSides[side], " Bytes/Bulk Avg"), side,
                   [](Side own) { return Ratio(own.bulks.bytes, own.bulks.count); });
    table->AddSide(Cat(kSides[side], " Packet/Bulk Avg"), side,
                   [](Side own) { return Ratio(own.bulks.packets, own.bulks.count); });
    table->AddSide(Cat(kSides[side], " Bulk Rate Avg"), side, [](Side own) {
      return PerSecond(own.bulks.bytes, static_cast<int64_t>(own.bulks.duration));
    });
  }
  for (const size_t side : {0, 1}) {
    table->Add(Cat("Subflow ", kSides[side], " Packets"),
               [side](Counts flow) { return Ratio(flow.sides[side].sizes.count, flow.subflows); });
    table->Add(Cat("Subflow ", kSides[side], " Bytes"),
               [side](Counts flow) { return Ratio(flow.sides[side].sizes.sum, flow.subflows); });
  }
}

void AddTheRest(Table* table) {
  table->AddSide("FWD Init Win Bytes", 0, [](Side side) { return side.first_window; });
  table->AddSide("Bwd Init Win Bytes", 1, [](Side side) { return side.first_window; });
  table->AddBoth("", " Act Data Pkts", [](Side side) { return side.with_payload; });
  table->AddBoth("", " Seg Size Min", [](Side side) { return side.least_header; });
  table->AddStatistics("Active", {"Mean", "Std", "Max", "Min"},
                       [](Counts flow) { return flow.ActiveStretches(); });
  table->AddStatistics("Idle", {"Mean", "Std", "Max", "Min"},
                       [](Counts flow) { return flow.idle; });
  table->fields.push_back(
      FlowField::Number<int32_t>("ICMP Code", [](const Row& row) { return row.second.icmp_code; }));
  table->fields.push_back(
      FlowField::Number<int32_t>("ICMP Type", [](const Row& row) { return row.second.icmp_type; }));
  table->AddBoth("", " TCP Retrans. Count", [](Side side) { return side.retransmissions; });
  table->Add("Total TCP Retrans. Count", [](Counts flow) {
    return flow.sides[0].retransmissions + flow.sides[1].retransmissions;
  });
  table->fields.push_back(
      FlowField::Number<int64_t>("Total Connection Flow Time", [](const Row& row) {
        Counts flow = *row.second.cic;
        const bool has_connection = row.first.protocol == kTcp || row.first.protocol == kUdp;
        return has_connection ? CicCounts::Between(flow.chain_start, flow.last) : 0;
      }));
}

}  // namespace

std::vector<FlowField> CicFields() {
  Table table;
  AddIdentity(&table);
  AddSizesAndGaps(&table);
  AddFlagsAndRates(&table);
  AddBulksAndSubflows(&table);
  AddTheRest(&table);
  table.fields.push_back(FlowField::Number<int32_t>("end_reason", [](const Row& row) {
                           return row.second.end;
                         }).OnRequest());
  return std::move(table.fields);
}

}  // namespace tfext::capture
