#include "kernels/core/capture/media/rtp.h"

#include "kernels/core/base/bytes.h"

namespace tfext::capture {

std::optional<RtpPacket> ParseRtp(std::string_view bytes, bool keep_padding) {
  Cursor header(bytes, /*big_endian=*/true);
  const unsigned first = header.Read<uint8_t>();
  if (first >> 6U != 2) return {};
  const unsigned second = header.Read<uint8_t>();
  RtpPacket packet{};
  packet.marker = second >> 7U != 0;
  packet.payload_type = second & 0x7fU;
  packet.sequence = header.Read<uint16_t>();
  packet.timestamp = header.Read<uint32_t>();
  packet.ssrc = header.Read<uint32_t>();
  header.Take(size_t{first & 15U} * 4);
  if ((first & 0x10U) != 0) header.Take(size_t{header.Read<uint32_t>() & 0xffffU} * 4);
  if (!header.ok()) return {};
  packet.payload = header.Take(header.remaining());
  if ((first & 0x20U) != 0 && !keep_padding) {
    const size_t padding = static_cast<uint8_t>(bytes.back());
    if (padding == 0 || padding > packet.payload.size()) return {};
    packet.payload.remove_suffix(padding);
  }
  return packet;
}

}  // namespace tfext::capture
