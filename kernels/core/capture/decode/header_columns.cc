#include "kernels/core/capture/decode/header_columns.h"

#include <algorithm>
#include <cstring>

namespace tfext::capture {

struct HeaderColumns::Field {
  // A number, or else an array of bytes.
  batch::Shape shape() const {
    return type == batch::Type::kUint8 ? batch::Shape{static_cast<int64_t>(size)} : batch::Shape();
  }

  std::string_view name;
  batch::Type type;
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
  using Member = std::decay_t<decltype(MemberOf(Headers(), kMember))>;
  using Element = std::conditional_t<std::is_class_v<Member>, uint8_t, Member>;
  constexpr size_t kSize = sizeof(Member);
  return {name, batch::TypeOf<Element>(), kSize,
          [](const Headers* rows, size_t count, char* cells) {
            for (size_t i = 0; i < count; ++i) {
              std::memcpy(cells + i * kSize, &MemberOf(rows[i], kMember), kSize);
            }
          }};
}

// A field has the type of its member.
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

std::vector<batch::OutputSpec> HeaderFields() {
  std::vector<batch::OutputSpec> specs;
  for (const auto& field : kFields) {
    specs.push_back({std::string(field.name), field.type, field.shape()});
  }
  return specs;
}

HeaderColumns::HeaderColumns(const std::vector<std::string>& names, Tunnels tunnels)
    : tunnels_(tunnels) {
  for (const Field& field : kFields) {
    if (std::count(names.begin(), names.end(), field.name) > 0) columns_.push_back({&field, {}});
  }
}

void HeaderColumns::Flush() {
  for (auto& [field, cells] : columns_) {
    cells.resize(std::max(cells.size(), (rows_ + in_block_) * field->size));
    field->copy(block_.data(), in_block_, cells.data() + rows_ * field->size);
  }
  rows_ += std::exchange(in_block_, 0);
}

void HeaderColumns::AddRows(const HeaderColumns& from, size_t first, size_t count) {
  if (in_block_ > 0) Flush();
  for (size_t i = 0; i < columns_.size(); ++i) {
    auto& [field, cells] = columns_[i];
    const size_t size = field->size;
    cells.resize(std::max(cells.size(), (rows_ + count) * size));
    std::copy_n(&from.columns_[i].cells[first * size], count * size, &cells[rows_ * size]);
  }
  rows_ += count;
}

Status HeaderColumns::Emit(std::string_view name, batch::RowWriter* columns) {
  if (in_block_ > 0) Flush();
  for (const auto& [field, cells] : columns_) {
    if (field->name == name) return columns->AddCopy(field->type, field->shape(), cells.data());
  }
  return InvalidArgument("there is no field ", Quoted(name));
}

void HeaderColumns::Clear() { rows_ = in_block_ = 0; }

}  // namespace tfext::capture
