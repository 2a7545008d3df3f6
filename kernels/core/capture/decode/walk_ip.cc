// IPv4 (RFC 791) and IPv6 (RFC 8200).

#include <cstring>

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {
namespace {

constexpr unsigned kHopByHop = 0;
constexpr unsigned kRouting = 43;
constexpr unsigned kFragment = 44;
constexpr unsigned kAuthentication = 51;
constexpr unsigned kNoNextHeader = 59;
constexpr unsigned kDestinationOptions = 60;

}  // namespace

void ReadAddresses(const char* header, IpAddress* source, IpAddress* destination) {
  if (static_cast<uint8_t>(header[0]) >> 4U == 4) {
    MapIpv4(header + 12, source);
    MapIpv4(header + 16, destination);
  } else {
    std::memcpy(source->data(), header + 8, 16);
    std::memcpy(destination->data(), header + 24, 16);
  }
}

void HeaderWalk::AnyIp(size_t at) {
  if (Has(at, 1) && U8(at) >> 4U == 6) return Ipv6(at);
  Ipv4(at);
}

bool HeaderWalk::BeginIp(size_t at, unsigned version) {
  if (!Need(at, 1)) return false;
  out_->network_offset = Int(at);
  out_->network_end = Int(end_);
  if (U8(at) >> 4U != version) {
    GiveUp(at);
    return false;
  }
  out_->ip_version = Int(version);
  if (!Need(at, version == 4 ? 20 : 40)) return false;
  ReadAddresses(data_ + at, &out_->src_ip, &out_->dst_ip);
  out_->has_addresses = true;
  return true;
}

void HeaderWalk::EndIpAt(size_t at, size_t length, bool declared) {
  frame_end_ = at + length;
  if (declared) declared_end_ = frame_end_;
  end_ = std::min(end_, frame_end_);
  out_->network_end = Int(end_);
}

// True if the piece starts with the next header.
bool HeaderWalk::NoteFragment(size_t at, uint32_t id, unsigned protocol, unsigned offset,
                              bool more) {
  out_->fragment_offset = Int(offset);
  if (offset == 0 && !more) return true;
  if (!out_->fragment) {
    out_->fragment = {out_->network_offset,           Int(at), Int(end_),        Int(offset), id,
                      static_cast<uint8_t>(protocol), !more,   end_ < frame_end_};
  }
  if (offset == 0) {
    // The lengths within are those of the whole datagram.
    declared_end_ = kUnknown;
    return true;
  }
  out_->protocol = Int(protocol);
  Payload(at);
  return false;
}

void HeaderWalk::Ipv4(size_t at) {
  Locate(kMaskIpId, at + 4, 2);
  Locate(kMaskChecksums, at + 10, 2);
  Locate(kMaskIp, at + 12, 8);
  if (!BeginIp(at, 4)) return;
  const size_t size = size_t{U8(at) & 0xfU} * 4;
  const unsigned protocol = U8(at + 9);
  // Segmentation offload leaves the length for the network card to fill in.
  const size_t length = U16(at + 2) != 0 ? U16(at + 2) : frame_end_ - at;
  out_->ttl = Int(U8(at + 8));
  out_->protocol = Int(protocol);
  out_->ip_length = Int(length);
  if (size < 20 || (length < size && U16(at + 2) != 0)) return GiveUp(at + 20);
  if (size > 20) Ipv4Options(at + 20, at + size);
  if (!Need(at, size)) return;
  EndIpAt(at, length, /*declared=*/U16(at + 2) != 0);
  const unsigned word = U16(at + 6);
  if (NoteFragment(at + size, U16(at + 4), protocol, (word & 0x1fffU) * 8, (word & 0x2000U) != 0)) {
    Extensions(protocol, at + size);
  }
}

void HeaderWalk::Ipv4Options(size_t at, size_t end) {
  end = std::min(end, end_);
  while (at + 2 <= end && U8(at) != 0) {
    const unsigned type = U8(at);
    if (type == 1) {
      ++at;
      continue;
    }
    if (U8(at + 1) < 2) return Locate(kMaskIp, at, end - at);
    const size_t next = std::min(end, at + U8(at + 1));
    // While a source route has hops left, the header names only the next one. Wireshark and TCP's
    // checksum take the last for the destination.
    const bool is_source_route = type == 131 || type == 137;
    if (is_source_route && next >= at + 7 && next == at + U8(at + 1) && U8(at + 2) < U8(at + 1)) {
      MapIpv4(data_ + next - 4, &out_->dst_ip);
    }
    size_t addresses = next;
    if (type == 7 || is_source_route) addresses = at + 3;  // Routes.
    if (type == 82) addresses = at + 8;                    // Traceroute.
    if (type == 149) addresses = at + 2;                   // Directed broadcast.
    if (addresses < next) Locate(kMaskIp, addresses, next - addresses);
    if (type == 68 && at + 4 <= next && (U8(at + 3) & 1U) != 0) {  // Addresses with times.
      for (size_t entry = at + 4; entry < next; entry += 8) {
        Locate(kMaskIp, entry, std::min<size_t>(4, next - entry));
      }
    }
    at = next;
  }
}

// RFC 2675. `at` is a hop-by-hop header. Returns 0 without the option.
size_t HeaderWalk::JumboLength(size_t at) const {
  if (!Has(at, 2)) return 0;
  const size_t end = std::min(end_, at + 8 + size_t{U8(at + 1)} * 8);
  for (at += 2; at + 6 <= end; at += U8(at) == 0 ? 1 : 2 + U8(at + 1)) {
    if (U16(at) == 0xc204) return U32(at + 2);
  }
  return 0;
}

void HeaderWalk::Ipv6(size_t at) {
  Locate(kMaskIp, at + 8, 32);
  if (!BeginIp(at, 6)) return;
  const unsigned next = U8(at + 6);
  size_t payload = U16(at + 4);
  if (payload == 0 && next == kHopByHop) payload = JumboLength(at + 40);
  const bool declared = payload != 0 || next == kNoNextHeader;
  if (!declared) payload = frame_end_ - at - 40;
  out_->ttl = Int(U8(at + 7));
  out_->ip_length = Int(std::min<size_t>(40 + payload, INT32_MAX));
  out_->fragment_offset = 0;
  EndIpAt(at, 40 + payload, declared);
  Extensions(next, at + 40);
}

void HeaderWalk::Extensions(unsigned protocol, size_t at) {
  while (true) {
    out_->protocol = Int(protocol);
    const bool has_options = protocol == kHopByHop || protocol == kDestinationOptions;
    const bool of_ipv6 = has_options || protocol == kRouting || protocol == kFragment;
    if (protocol != kAuthentication && !(of_ipv6 && out_->ip_version == 6)) break;
    if (!Need(at, 2)) return;
    const size_t units = U8(at + 1);
    size_t size = protocol == kAuthentication ? 8 + units * 4 : 8 + units * 8;
    if (protocol == kFragment) size = 8;
    if (protocol == kRouting) Locate(kMaskIp, at + 8, size - 8);
    if (has_options) LocateInIpv6Options(at + 2, at + size);
    if (!Need(at, size)) return;
    const unsigned next = U8(at);
    if (protocol == kFragment &&
        !NoteFragment(at + 8, U32(at + 4), next, U16(at + 2) & 0xfff8U, (U16(at + 2) & 1U) != 0)) {
      return;
    }
    protocol = next;
    at += size;
  }
  Transport(protocol, at);
}

}  // namespace tfext::capture
