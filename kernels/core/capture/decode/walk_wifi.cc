// IEEE 802.11, and the radio headers in front of it.

#include "kernels/core/capture/decode/header_walk.h"

namespace tfext::capture {

void HeaderWalk::Radiotap(size_t at) {
  constexpr uint32_t kHasTimer = 1;
  constexpr uint32_t kHasFlags = 2;
  constexpr uint32_t kHasMoreWords = 0x80000000;
  if (!Need(at, 8)) return;
  const char* const header = data_ + at;
  const size_t size = Load<uint16_t>(header + 2);
  if (U8(at) != 0 || size < 8) return GiveUp(at);
  if (!Need(at, size)) return;
  const auto present = Load<uint32_t>(header + 4);
  size_t field = 8;
  while (field + 4 <= size && (Load<uint32_t>(header + field - 4) & kHasMoreWords) != 0) field += 4;
  if ((present & kHasTimer) != 0) field = (field + 7) / 8 * 8 + 8;
  const unsigned flags = (present & kHasFlags) != 0 && field < size ? U8(at + field) : 0;
  if ((flags & 0x10U) != 0 && frame_end_ >= at + size + 4) {
    Locate(kMaskChecksums, frame_end_ - 4, 4);
  }
  WifiFrame(at + size, /*padded=*/(flags & 0x20U) != 0, /*swapped=*/false);
}

// Prism's header and AVS's both have their length in the second word.
void HeaderWalk::Prism(size_t at) {
  if (!Need(at, 8)) return;
  const size_t size = SmallWord(at + 4);
  if (size < 8) return GiveUp(at);
  if (Need(at, size)) Wifi(at + size);
}

void HeaderWalk::Wifi(size_t at) { WifiFrame(at, /*padded=*/false, /*swapped=*/false); }

// IEEE 802.11, 9.2 and 9.3.2. With `swapped`, the first two bytes have changed places.
void HeaderWalk::WifiFrame(size_t at, bool padded, bool swapped) {
  if (!Need(at, 2)) return;
  const unsigned control = Load<uint16_t>(data_ + at, swapped);
  const unsigned type = control >> 2U & 3U;
  const unsigned subtype = control >> 4U & 0xfU;
  const unsigned flags = control >> 8U;
  const bool to_system = (flags & 1U) != 0;
  const bool from_system = (flags & 2U) != 0;
  constexpr unsigned kManagement = 0;
  constexpr unsigned kData = 2;
  const bool has_header = type == kManagement || type == kData;
  Locate(kMaskMac, at + 4, has_header ? 18 : 12);
  if (!has_header) return NotIp(at, Obstacle::kWifiControl);
  const bool four_addresses = type == kData && to_system && from_system;
  if (four_addresses) Locate(kMaskMac, at + 24, 6);
  size_t size = four_addresses ? 30 : 24;
  if (!Need(at, size)) return;
  const size_t source = four_addresses ? 24 : (from_system ? 16 : 10);
  SetMacs(at + source, at + (to_system ? 16 : 4));
  if (type == kManagement) return NotIp(at + size, Obstacle::kWifiControl);

  bool aggregate = false;
  if ((subtype & 8U) != 0) {  // QoS, and with the order bit an HT control field.
    aggregate = Has(at + size, 1) && (U8(at + size) & 0x80U) != 0;
    size += (flags & 0x80U) != 0 ? 6 : 2;
    if (!Need(at, size)) return;
  }
  const bool without_data = (subtype & 4U) != 0;
  const bool encrypted = (flags & 0x40U) != 0;
  if (without_data) return NotIp(at + size, Obstacle::kWifiControl);
  if (encrypted) return NotIp(at + size, Obstacle::kEncryptedWifi);
  at += padded ? (size + 3) / 4 * 4 : size;
  if (aggregate) {
    Locate(kMaskMac, at, 12);
    if (!Need(at, 14)) return;
    SetMacs(at + 6, at);
    // Only the first subframe is decoded.
    Locate(~0U, at + 14 + U16(at + 12), end_);
    at += 14;
  }
  Llc(at);
}

}  // namespace tfext::capture
