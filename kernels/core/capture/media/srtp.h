// SRTP: counter mode with HMAC-SHA1 (RFC 3711, RFC 6188) and GCM (RFC 7714).

#ifndef KERNELS_CORE_CAPTURE_MEDIA_SRTP_H_
#define KERNELS_CORE_CAPTURE_MEDIA_SRTP_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/media/rtp.h"

namespace tfext::capture {

// Authenticates and decrypts the packets of one stream. It finds the key, the suite and the number
// of sequence wraps by trying which give the packet's tag. It needs crypto::Require().
class SrtpReceiver {
 public:
  // Master keys and salts, as ParseSrtpKey() gives them.
  using Keys = std::vector<std::string>;

  // Sets `plain` to the RTP packet, or returns false. `header` is that of `bytes`, with its padding
  // kept. `is_news` says that the keys have changed, so that they are worth another search.
  bool Unprotect(std::string_view bytes, const RtpPacket& header, const Keys& announced,
                 const Keys& given, bool is_news, std::string* plain);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.master_, self.trailer_, self.index_, self.failures_);
    const size_t size = self.master_.size();
    archive.Require(size == 0 || size == 28 || size == 30 || size == 44 || size == 46);
    archive.Require(self.trailer_.tag <= 10);
  }

 private:
  class Session;

  // The bytes behind the payload. GCM's tag counts as payload.
  struct Trailer {
    uint8_t key_id;
    uint8_t tag;
  };

  bool Search(std::string_view bytes, const RtpPacket& header, const std::string& master,
              bool is_thorough, std::string* plain);
  uint64_t LikelyIndex(uint16_t sequence) const;

  // Empty until a key has fitted.
  std::string master_;
  Trailer trailer_{};
  // The highest so far: the wraps, and then 16 bits of sequence number.
  uint64_t index_ = 0;
  // In a row.
  uint64_t failures_ = 0;
  std::shared_ptr<Session> session_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_SRTP_H_
