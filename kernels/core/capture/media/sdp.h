// Session descriptions (RFC 8866), as far as they tell how to read RTP.

#ifndef KERNELS_CORE_CAPTURE_MEDIA_SDP_H_
#define KERNELS_CORE_CAPTURE_MEDIA_SDP_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/media/payload_format.h"
#include "kernels/core/capture/media/route.h"

namespace tfext::capture {

// The numbers are stored in checkpoints.
enum class Security : uint8_t {
  kPlain,
  kEncrypted,
  // An offer leaves the choice to the answer (RFC 8643).
  kEither,
  // TLS wraps the packets, headers and all.
  kInTls,
};

// A SIP call. All is empty without one.
struct CallNames {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.id, self.from_uri, self.to_uri);
  }

  std::string id;
  std::string from_uri;
  std::string to_uri;
};

constexpr int8_t kUnknownSide = -1;

// What signalling says about the RTP at one endpoint.
struct Media {
  // Adds the formats and keys that it lacks.
  void FillFrom(const Media& other);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.formats, self.security, self.serial);
    archive.Since(2, self.keys, self.call, self.peer, self.side, self.knows_caller);
    archive.Require(self.side >= kUnknownSide && self.side <= 1);
  }

  PayloadFormats formats;
  Security security = Security::kPlain;
  // Rises with each message that is read. 0 for no description.
  uint64_t serial = 0;
  // Master keys and salts for SRTP, of both sides.
  std::vector<std::string> keys;
  CallNames call;
  // The other side's endpoint, once an offer has its answer.
  Endpoint peer{};
  // Who is at the endpoint: 0 for whoever was first seen to invite, and 1 for the other.
  int8_t side = kUnknownSide;
  // False if the capture starts within the call, so that side 0 may be the callee.
  uint8_t knows_caller = 0;
};

// One "m=" line and its attributes.
struct Section {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.endpoints, self.media, self.control);
  }

  // Its own, and then ICE's candidates. None if it is refused or is not RTP.
  std::vector<Endpoint> endpoints;
  Media media;
  // RTSP's name for the track.
  std::string control;
};

// The sections in order. Those that share an endpoint or are bundled (RFC 9143) share their
// formats. The lines around the SDP in a multipart body mean nothing here, so they do no harm.
std::vector<Section> ParseSdp(std::string_view body);

// The key and salt in "inline:BASE64|lifetime", or in the base64 alone. Empty unless it has the
// size of a suite that we decrypt.
std::string ParseSrtpKey(std::string_view text);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_SDP_H_
