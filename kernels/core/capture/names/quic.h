// A client's Initial packets in QUIC version 1 (RFC 9000 and 9001) and version 2 (RFC 9369). Their
// keys follow from a connection ID, so anybody can read them.

#ifndef KERNELS_CORE_CAPTURE_NAMES_QUIC_H_
#define KERNELS_CORE_CAPTURE_NAMES_QUIC_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/capture/names/pieces.h"

namespace tfext::capture {

// Whether a UDP payload starts like an Initial packet, of either side.
bool IsQuicInitial(std::string_view datagram);

struct QuicKeys {
  // A client's keys. The version must be 1 or 2.
  QuicKeys(uint32_t version, std::string_view connection_id);

  std::string key;
  std::string nonce;
  std::string header_key;
};

// Adds the CRYPTO frames among `frames` to `stream`, up to the first frame that is malformed.
void ReadQuicFrames(std::string_view frames, Pieces* stream);

// Adds the CRYPTO frames of a client's datagram to `stream`. `connection_id` is the one that the
// keys have come from so far. If another one opens a packet, as after a Retry, the stream starts
// anew.
void ReadQuicDatagram(std::string_view datagram, std::string* connection_id, Pieces* stream);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_NAMES_QUIC_H_
