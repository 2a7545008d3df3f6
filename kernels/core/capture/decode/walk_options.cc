// Addresses, sequence numbers and timestamps outside the fixed headers.

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {

void HeaderWalk::LocateInArp(size_t at) {
  if (!Has(at, 8)) return;
  const size_t mac = U8(at + 4);
  const size_t ip = U8(at + 5);
  for (const size_t party : {at + 8, at + 8 + mac + ip}) {
    Locate(kMaskMac, party, mac);
    Locate(kMaskIp, party + mac, ip);
  }
}

void HeaderWalk::LocateInIpv6Options(size_t at, size_t end) {
  constexpr unsigned kHomeAddress = 0xc9;
  for (end = std::min(end, end_); at + 2 <= end; at += U8(at) == 0 ? 1 : 2 + U8(at + 1)) {
    if (U8(at) == kHomeAddress) Locate(kMaskIp, at + 2, std::min<size_t>(16, end - at - 2));
  }
}

void HeaderWalk::LocateInTcpOptions(size_t at, size_t end) {
  constexpr unsigned kSelectiveAck = 5;
  constexpr unsigned kTimestamps = 8;
  for (end = std::min(end, end_); at + 2 <= end && U8(at) != 0;) {
    const size_t size = U8(at) == 1 ? 1 : std::max(U8(at + 1), 2U);
    if (U8(at) == kSelectiveAck) Locate(kMaskSequence, at + 2, std::min(size, end - at) - 2);
    if (U8(at) == kTimestamps) Locate(kMaskTcpTimestamps, at + 2, std::min(size, end - at) - 2);
    at += size;
  }
}

void HeaderWalk::LocateInIcmp(size_t at) {
  constexpr unsigned kRedirect = 5;
  constexpr unsigned kRouterAdvertisement = 9;
  const unsigned type = U8(at);
  if (type == kRedirect) Locate(kMaskIp, at + 4, 4);
  if (type == kRouterAdvertisement) Locate(kMaskIp, at + 8, end_);
  if (type == 3 || type == 4 || type == kRedirect || type == 11 || type == 12) Quotation(at + 8);
}

// RFC 4443, multicast listeners (RFC 3810) and neighbour discovery (RFC 4861).
void HeaderWalk::LocateInIcmpv6(size_t at) {
  const unsigned type = U8(at);
  if (type < 128) return Quotation(at + 8);
  if ((type >= 130 && type <= 132) || type == 143) return Locate(kMaskIp, at + 8, end_);
  if (type < 133 || type > 137) return;
  constexpr size_t kFixedSizes[] = {8, 16, 24, 24, 40};
  const size_t fixed = kFixedSizes[type - 133];
  if (type >= 135) Locate(kMaskIp, at + 8, fixed - 8);
  for (at += fixed; Has(at, 2); at += size_t{U8(at + 1)} * 8) {
    const unsigned option = U8(at);
    const size_t size = size_t{U8(at + 1)} * 8;
    if (size == 0) return Locate(~0U, at, end_);
    if (option == 1 || option == 2) Locate(kMaskMac, at + 2, size - 2);
    if (option == 3 && size > 16) Locate(kMaskIp, at + 16, size - 16);    // A prefix.
    if (option == 24 || option == 25) Locate(kMaskIp, at + 8, size - 8);  // A route, DNS servers.
    if (option == 4) {
      Locate(kMaskMac | kMaskIp, at + size, end_);
      return Quotation(at + 8);
    }
  }
}

}  // namespace tfext::capture
