#ifndef KERNELS_CORE_CAPTURE_MEDIA_SIGNALLING_H_
#define KERNELS_CORE_CAPTURE_MEDIA_SIGNALLING_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/capture/decode/headers.h"
#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

struct Endpoint {
  IpAddress ip;
  uint64_t port;
};

// From the sender to the receiver.
using Route = std::array<Endpoint, 2>;

// What an SDP media section says about the RTP that its endpoint receives.
struct Media {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.formats, self.encrypted, self.serial);
  }

  PayloadFormats formats;
  uint8_t encrypted = 0;
  // Rises with each section that is read.
  uint64_t serial = 0;
};

// Reads SIP messages (RFC 3261) on any port, and remembers the media in their SDP (RFC 8866).
class Signalling {
 public:
  void AddDatagram(std::string_view payload);
  // A message may span segments, as long as they are stored in order.
  void AddSegment(const Route& route, uint32_t sequence, std::string_view payload);

  // Null if no SDP has named the endpoint. Valid until more is added.
  const Media* Find(const Endpoint& endpoint);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.media_, self.connections_, self.serial_);
  }

 private:
  // The start of a message, and the sequence number that continues it.
  using Unfinished = std::pair<std::string, uint32_t>;

  // Returns the start of a message that `text` ends with.
  std::string_view ReadMessages(std::string_view text, bool is_datagram);
  void ReadSdp(std::string_view body);

  RecencyMap<Endpoint, Media> media_;
  RecencyMap<Route, Unfinished> connections_;
  uint64_t serial_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_SIGNALLING_H_
