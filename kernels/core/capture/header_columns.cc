#include "kernels/core/capture/header_columns.h"

#include <algorithm>
#include <cstring>

namespace tfext {

// The size tells the type: int32, int64, or else so many uint8.
struct HeaderColumns::Field {
  std::string_view name;
  size_t size;
  void (*copy)(const Headers* rows, size_t count, char* cells);
};

namespace {

template <typename T>
const T& MemberOf(const Headers& headers, T Headers::* member) {
  return headers.*member;
}

template <typename T>
const T& MemberOf(const Headers& headers, T LinkHeader::* member) {
  return headers.link.*member;
}

template <auto kMember>
constexpr HeaderColumns::Field FieldOf(std::string_view name) {
  constexpr size_t kSize = sizeof MemberOf(Headers(), kMember);
  return {name, kSize, [](const Headers* rows, size_t count, char* cells) {
            for (size_t i = 0; i < count; ++i) {
              std::memcpy(cells + i * kSize, &MemberOf(rows[i], kMember), kSize);
            }
          }};
}

constexpr HeaderColumns::Field kFields[] = {
    FieldOf<&Headers::status>("status"),
    FieldOf<&LinkHeader::src_mac>("src_mac"),
    FieldOf<&LinkHeader::dst_mac>("dst_mac"),
    FieldOf<&LinkHeader::vlan_id>("vlan_id"),
    FieldOf<&LinkHeader::ether_type>("ether_type"),
    FieldOf<&Headers::ip_version>("ip_version"),
    FieldOf<&Headers::src_ip>("src_ip"),
    FieldOf<&Headers::dst_ip>("dst_ip"),
    FieldOf<&Headers::protocol>("protocol"),
    FieldOf<&Headers::ttl>("ttl"),
    FieldOf<&Headers::ip_length>("ip_length"),
    FieldOf<&Headers::fragment_offset>("fragment_offset"),
    FieldOf<&Headers::src_port>("src_port"),
    FieldOf<&Headers::dst_port>("dst_port"),
    FieldOf<&Headers::tcp_flags>("tcp_flags"),
    FieldOf<&Headers::tcp_seq>("tcp_seq"),
    FieldOf<&Headers::tcp_ack>("tcp_ack"),
    FieldOf<&Headers::tcp_window>("tcp_window"),
    FieldOf<&Headers::icmp_type>("icmp_type"),
    FieldOf<&Headers::icmp_code>("icmp_code"),
    FieldOf<&Headers::payload_offset>("payload_offset"),
    FieldOf<&Headers::payload_length>("payload_length"),
};

}  // namespace

HeaderColumns::HeaderColumns(const std::vector<std::string>& names, Tunnels tunnels)
    : tunnels_(tunnels) {
  for (const Field& field : kFields) {
    if (std::count(names.begin(), names.end(), field.name) > 0) columns_.push_back({&field, {}});
  }
}

bool HeaderColumns::Has(std::string_view name) const {
  return std::any_of(columns_.begin(), columns_.end(),
                     [&](const Column& column) { return column.field->name == name; });
}

void HeaderColumns::Flush() {
  for (auto& [field, cells] : columns_) {
    cells.resize(std::max(cells.size(), (rows_ + in_block_) * field->size));
    field->copy(block_.data(), in_block_, cells.data() + rows_ * field->size);
  }
  rows_ += std::exchange(in_block_, 0);
}

Status HeaderColumns::Emit(std::string_view name, Columns* columns) {
  Flush();
  for (const auto& [field, cells] : columns_) {
    if (field->name != name) continue;
    if (field->size == sizeof(int32_t)) return columns->AddCopy<int32_t>({}, cells.data());
    if (field->size == sizeof(int64_t)) return columns->AddCopy<int64_t>({}, cells.data());
    return columns->AddCopy<uint8_t>({static_cast<int64_t>(field->size)}, cells.data());
  }
  return InvalidArgument("there is no field ", Quoted(name));
}

void HeaderColumns::Clear() { rows_ = in_block_ = 0; }

}  // namespace tfext
