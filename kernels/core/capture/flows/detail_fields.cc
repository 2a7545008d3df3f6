// The fields of either profile that come only when they are asked for.

#include <algorithm>
#include <optional>

#include "kernels/core/capture/flows/flow_fields.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {
namespace {

using Row = FinishedFlows::value_type;

// The type that answers an ICMP message, or that it answers.
std::optional<uint16_t> Counterpart(uint32_t protocol, uint16_t type) {
  struct Pair {
    uint32_t protocol;
    uint16_t request;
    uint16_t reply;
  };
  constexpr Pair kPairs[] = {{1, 8, 0},      {1, 10, 9},     {1, 13, 14},    {1, 15, 16},
                             {1, 17, 18},    {58, 128, 129}, {58, 130, 131}, {58, 133, 134},
                             {58, 135, 136}, {58, 139, 140}, {58, 144, 145}};
  for (const Pair& pair : kPairs) {
    if (pair.protocol == protocol && type == pair.request) return pair.reply;
    if (pair.protocol == protocol && type == pair.reply) return pair.request;
  }
  return std::nullopt;
}

// Version 1 of github.com/corelight/community-id-spec, with the seed 0.
std::string CommunityId(const Row& row) {
  constexpr uint32_t kSctp = 132;
  const auto& [key, flow] = row;
  std::pair source(key.ips[flow.SideOf(0)], key.ports[flow.SideOf(0)]);
  std::pair destination(key.ips[flow.SideOf(1)], key.ports[flow.SideOf(1)]);
  const bool is_icmp = key.protocol == 1 || key.protocol == 58;
  bool is_one_way = false;
  if (is_icmp && flow.icmp_type >= 0) {
    source.second = flow.icmp_type;
    const std::optional<uint16_t> counterpart = Counterpart(key.protocol, source.second);
    destination.second = counterpart.value_or(flow.icmp_code);
    is_one_way = !counterpart;
  }
  if (!is_one_way && destination < source) std::swap(source, destination);
  std::string bytes(2, '\0');
  const int skipped = key.ip_version == 4 ? 12 : 0;
  bytes.append(source.first.begin() + skipped, source.first.end());
  bytes.append(destination.first.begin() + skipped, destination.first.end());
  Append<uint16_t>(key.protocol, &bytes);  // And a byte of padding.
  if (is_icmp || key.protocol == kTcp || key.protocol == kUdp || key.protocol == kSctp) {
    Append(__builtin_bswap16(source.second), &bytes);
    Append(__builtin_bswap16(destination.second), &bytes);
  }
  return "1:" + crypto::Base64(crypto::HashOf(crypto::Hash::kSha1, bytes).view());
}

}  // namespace

FlowField ComputedText(std::string name, std::string (*compute)(const Row&)) {
  return {{std::move(name), batch::Type::kString, {}},
          [compute](const FinishedFlows& rows, batch::RowWriter* writer) {
            std::vector<std::string> texts(writer->rows());
            return writer->AddStrings(
                [&](size_t i) -> std::string_view { return texts[i] = compute(rows[i]); });
          }};
}

FlowField LabelField() {
  return FlowField::Number<int32_t>("label", [](const Row& row) { return row.second.label; });
}

std::vector<FlowField> DetailFields(size_t first_packets, size_t first_bytes,
                                    size_t first_headers) {
  std::vector<FlowField> fields = {
      FlowField::Number<int32_t>("file_index", [](const Row& row) { return row.second.file; })
          .OnRequest(),
      ComputedText("community_id", CommunityId).OnRequest()};
  constexpr std::pair<const char*, std::string FlowNames::*> kNames[] = {
      {"server_name", &FlowNames::server_name},
      {"alpn", &FlowNames::alpn},
      {"ja3", &FlowNames::ja3},
      {"ja4", &FlowNames::ja4},
      {"dns_name", &FlowNames::dns_name}};
  for (const auto& [name, member] : kNames) {
    const auto get = [member = member](const Row& row) -> const std::string& {
      return (*row.second.names).*member;
    };
    fields.push_back(FlowField::Text(name, get).OnRequest());
  }
  const auto packets = static_cast<int64_t>(first_packets);
  if (first_bytes > 0) {
    const auto fill = [first_packets](const Row& row, int32_t* cells) {
      const std::vector<int32_t>& lengths = (*row.second.excerpts).lengths;
      for (size_t i = 0; i < first_packets; ++i) cells[i] = i < lengths.size() ? lengths[i] : 0;
    };
    fields.push_back(FlowField::Array<int32_t>("first_lengths", {packets}, fill).OnRequest());
  }
  if (first_headers > 0) {
    const auto fill = [size = first_packets * first_headers](const Row& row, uint8_t* cells) {
      const size_t held = (*row.second.excerpts).headers.copy(reinterpret_cast<char*>(cells), size);
      std::fill(cells + held, cells + size, 0);
    };
    fields.push_back(FlowField::Array<uint8_t>(
        "first_headers", {packets, static_cast<int64_t>(first_headers)}, fill));
  }
  return fields;
}

}  // namespace tfext::capture
