#include "kernels/core/capture/header_columns.h"

namespace tfext {
namespace {

template <typename T>
const T& FieldOf(const Headers& headers, T Headers::* field) {
  return headers.*field;
}

template <typename T>
const T& FieldOf(const Headers& headers, T LinkHeader::* field) {
  return headers.link.*field;
}

template <auto kField, typename T = int32_t>
Status Number(const Headers* rows, Columns* columns) {
  return columns->AddNumbers<T>([rows](size_t row) { return FieldOf(rows[row], kField); });
}

template <auto kField>
Status Address(const Headers* rows, Columns* columns) {
  return columns->AddAddresses([rows](size_t row) -> auto& { return FieldOf(rows[row], kField); });
}

constexpr std::pair<std::string_view, HeaderColumn> kColumns[] = {
    {"status", Number<&Headers::status>},
    {"src_mac", Address<&LinkHeader::src_mac>},
    {"dst_mac", Address<&LinkHeader::dst_mac>},
    {"vlan_id", Number<&LinkHeader::vlan_id>},
    {"ether_type", Number<&LinkHeader::ether_type>},
    {"ip_version", Number<&Headers::ip_version>},
    {"src_ip", Address<&Headers::src_ip>},
    {"dst_ip", Address<&Headers::dst_ip>},
    {"protocol", Number<&Headers::protocol>},
    {"ttl", Number<&Headers::ttl>},
    {"ip_length", Number<&Headers::ip_length>},
    {"fragment_offset", Number<&Headers::fragment_offset>},
    {"src_port", Number<&Headers::src_port>},
    {"dst_port", Number<&Headers::dst_port>},
    {"tcp_flags", Number<&Headers::tcp_flags>},
    {"tcp_seq", Number<&Headers::tcp_seq, int64_t>},
    {"tcp_ack", Number<&Headers::tcp_ack, int64_t>},
    {"tcp_window", Number<&Headers::tcp_window>},
    {"icmp_type", Number<&Headers::icmp_type>},
    {"icmp_code", Number<&Headers::icmp_code>},
    {"payload_offset", Number<&Headers::payload_offset>},
    {"payload_length", Number<&Headers::payload_length>},
};

}  // namespace

HeaderColumn FindHeaderColumn(std::string_view name) {
  for (const auto& [known, column] : kColumns) {
    if (known == name) return column;
  }
  return nullptr;
}

}  // namespace tfext
