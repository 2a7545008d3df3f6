// The TLS ClientHello (RFC 8446, 4.1.2), and the fingerprints JA3 and JA4.

#ifndef KERNELS_CORE_CAPTURE_NAMES_CLIENT_HELLO_H_
#define KERNELS_CORE_CAPTURE_NAMES_CLIENT_HELLO_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/names/message.h"

namespace tfext::capture {

// The lists are in the order sent, without the GREASE values of RFC 8701.
struct ClientHello {
  uint16_t legacy_version = 0;
  std::vector<uint16_t> versions;
  std::vector<uint16_t> ciphers;
  std::vector<uint16_t> extensions;
  std::vector<uint16_t> groups;
  std::vector<uint16_t> point_formats;
  std::vector<uint16_t> signature_algorithms;
  std::string server_name;
  // The first offer.
  std::string alpn;
};

// A record's header and the type of its first message.
constexpr size_t kHelloStartSize = 6;

// Whether bytes, however few, agree with the start of a record that holds a ClientHello.
inline bool MayStartHello(std::string_view bytes) {
  const auto fits = [&](size_t at, uint8_t low, uint8_t high) {
    return at >= bytes.size() ||
           (static_cast<uint8_t>(bytes[at]) >= low && static_cast<uint8_t>(bytes[at]) <= high);
  };
  return fits(0, 0x16, 0x16) && fits(1, 3, 3) && fits(2, 0, 4) && fits(5, 1, 1);
}

// Reads the handshake message at the start of `stream`, as QUIC carries it.
Message ReadHello(std::string_view stream, ClientHello* hello);
// The same in TLS records, as TCP carries it.
Message ReadHelloRecords(std::string_view stream, ClientHello* hello);

std::string Ja3(const ClientHello& hello);
// `transport` is 't' for TCP and 'q' for QUIC.
std::string Ja4(const ClientHello& hello, char transport);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_NAMES_CLIENT_HELLO_H_
