// Hellos and questions for tests and fuzzers.

#ifndef KERNELS_CORE_CAPTURE_NAMES_NAMES_TESTING_H_
#define KERNELS_CORE_CAPTURE_NAMES_NAMES_TESTING_H_

#include <string>

#include "kernels/core/capture/decode/packet_testing.h"
#include "kernels/core/capture/names/quic.h"
#include "kernels/core/crypto/crypto.h"

namespace tfext::capture {

inline std::string Sized(const std::string& bytes) { return Big16(bytes.size()) + bytes; }

inline std::string HelloFor(const std::string& name) {
  const std::string extensions = Hex("0000") + Sized(Sized(Hex("00") + Sized(name))) +
                                 Hex("0010 0005 0003 026832  000a 0006 0004 0a0a001d") +
                                 Hex("000b 0002 0100  000d 0004 0002 0403  002b 0003 02 0304");
  return Hex("0100") + Sized(Hex("0303") + std::string(32, 'r') + Hex("00 0004 1302 1301 0100") +
                             Sized(extensions));
}

inline std::string RecordOf(const std::string& body) { return Hex("160301") + Sized(body); }

inline std::string QuestionFor(const std::string& label) {
  return Hex("0001 0100 0001 0000 0000") + Hex("0000") + static_cast<char>(label.size()) + label +
         Hex("00 0001 0001");
}

inline std::string CryptoFrame(size_t offset, const std::string& bytes) {
  return Hex("06") + Big16(0x4000 | offset) + Big16(0x4000 | bytes.size()) + bytes;
}

// A version 1 packet with the number 0. It takes 3 to 16,000 bytes of frames.
inline std::string InitialOf(const std::string& frames) {
  const QuicKeys keys(1, "identity");
  std::string header = Hex("c0 00000001 08") + "identity" + Hex("00 00") +
                       Big16(0x4000 | (17 + frames.size())) + Hex("00");
  const std::string sealed = crypto::AesGcm(keys.key).Seal(keys.nonce, header, frames);
  std::string mask(16, '\0');
  crypto::AesEcb(keys.header_key).Encrypt(sealed.substr(3, 16), mask.data());
  header.front() = static_cast<char>(0xc0U ^ (static_cast<uint8_t>(mask[0]) & 0x0fU));
  header.back() = mask[1];
  return header + sealed;
}

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_NAMES_NAMES_TESTING_H_
