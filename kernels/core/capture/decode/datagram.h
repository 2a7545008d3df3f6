#ifndef KERNELS_CORE_CAPTURE_DECODE_DATAGRAM_H_
#define KERNELS_CORE_CAPTURE_DECODE_DATAGRAM_H_

#include <cstddef>
#include <cstdint>

#include "kernels/core/capture/decode/decoder.h"

namespace tfext::capture {

// How long the fragments of a datagram wait for each other, as in Linux; how many datagrams wait;
// and how many fragments of one.
constexpr uint64_t kFragmentTimeoutNs = 30'000'000'000;
constexpr size_t kMaxDatagrams = 16384;
constexpr size_t kMaxFragments = 128;

// What the fragments of one IP datagram have in common.
struct DatagramKey {
  static DatagramKey Of(const Packet& packet, const Fragment& fragment) {
    DatagramKey key{{}, {}, fragment.id, fragment.protocol};
    ReadAddresses(packet.data.data() + fragment.header, &key.source, &key.destination);
    return key;
  }

  IpAddress source;
  IpAddress destination;
  uint32_t id;
  uint32_t protocol;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_DATAGRAM_H_
