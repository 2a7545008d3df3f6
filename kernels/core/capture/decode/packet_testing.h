// Packets for tests and fuzzers.

#ifndef KERNELS_CORE_CAPTURE_DECODE_PACKET_TESTING_H_
#define KERNELS_CORE_CAPTURE_DECODE_PACKET_TESTING_H_

#include <string>
#include <string_view>

namespace tfext::capture {

// Ignores spaces.
inline std::string Hex(std::string_view digits) {
  std::string bytes;
  for (size_t at = digits.find_first_not_of(' '); at < digits.size();
       at = digits.find_first_not_of(' ', at + 2)) {
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
  }
  return bytes;
}

inline std::string Big16(size_t value) {
  return {static_cast<char>(value >> 8U), static_cast<char>(value)};
}

inline std::string EthernetOf(size_t type, const std::string& body) {
  return Hex("020000000002 020000000001") + Big16(type) + body;
}

inline std::string Ipv4Of(size_t protocol, const std::string& body, size_t fragment = 0) {
  return Hex("4500") + Big16(20 + body.size()) + Hex("0007") + Big16(fragment) +
         Big16(0x4000 | protocol) + Hex("5a5a c0000201 c0000202") + body;
}

inline std::string Ipv6Of(size_t next, const std::string& body) {
  return Hex("60000000") + Big16(body.size()) + Big16(next << 8U | 64U) + std::string(16, 'a') +
         std::string(16, 'b') + body;
}

inline std::string UdpOf(size_t port, const std::string& body) {
  return Hex("138c") + Big16(port) + Big16(8 + body.size()) + Hex("5a5a") + body;
}

inline std::string TcpOf(size_t flags, size_t sequence, const std::string& body) {
  return Hex("138c 13c4 0000") + Big16(sequence) + Hex("00000001") + Big16(0x5000 | flags) +
         Hex("0200 5a5a 0000") + body;
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_PACKET_TESTING_H_
