#ifndef KERNELS_CORE_CAPTURE_MEDIA_PROTECTION_H_
#define KERNELS_CORE_CAPTURE_MEDIA_PROTECTION_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/media/srtp.h"
#include "kernels/core/capture/media/stream_context.h"

namespace tfext::capture {

// Lets only the plain packets of a stream pass: those that it has decrypted, and those that nothing
// shows to be encrypted. The others are reported.
class Protection {
 public:
  using Play = std::function<void(const RtpPacket& packet, int64_t time)>;

  // `handshake` names the key exchange that has been seen on the route, or is null.
  void Add(std::string_view bytes, bool is_cut, int64_t time, const char* handshake,
           const StreamContext& context, const Play& play);
  // Lets pass what still waits for a proof.
  void Flush(const Play& play);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.srtp_, self.searched_serial_, self.is_keyed_, self.is_tagged_, self.plain_size_,
            self.suspects_);
  }

 private:
  bool Decrypt(std::string_view bytes, const RtpPacket& header, const StreamContext& context,
               std::string* plain);
  // Whether a packet may pass at once. If not, it has been held or reported.
  bool LooksPlain(std::string_view bytes, const RtpPacket& header, int64_t time,
                  const StreamContext& context);
  // Reports the held packets as encrypted.
  void DropSuspects(uint8_t payload_type, const char* handshake, const StreamContext& context);

  SrtpReceiver srtp_;
  // Of the description whose keys were tried last.
  uint64_t searched_serial_ = 0;
  // A key has fitted under that description.
  uint8_t is_keyed_ = 0;
  // Nothing announced SRTP, but the packets are longer than their audio by the size of a tag.
  uint8_t is_tagged_ = 0;
  // A payload size that has proved to have no tag.
  uint64_t plain_size_ = 0;
  // Packets whose size could include a tag, until a neighbour's timestamp tells.
  std::vector<HeldPacket> suspects_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_PROTECTION_H_
