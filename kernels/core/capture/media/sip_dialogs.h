#ifndef KERNELS_CORE_CAPTURE_MEDIA_SIP_DIALOGS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_SIP_DIALOGS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/media/directory.h"
#include "kernels/core/capture/media/message.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// Stands for a Call-ID in tables.
uint64_t CallNumber(std::string_view call_id);

// Follows the offers and answers of SIP calls (RFC 3264), and enters their media in a directory.
class SipDialogs {
 public:
  // A key press that came in an INFO request.
  struct Key {
    // The message's.
    uint64_t serial;
    uint32_t cseq;
    int16_t side;
    int16_t key;
  };

  // `serial` rises with each message.
  void Add(const Message& message, uint64_t serial, Directory* directory);

  // The serial of the latest message with a key press, in any call.
  uint64_t latest_key() const { return latest_key_; }
  // The keys that the side which `stream` describes has sent since the message `serial`.
  std::string KeysSince(uint64_t serial, const Media& stream);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.dialogs_, self.latest_key_);
  }

 private:
  struct Dialog {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.names, self.caller, self.knows_caller, self.offer, self.offer_side,
              self.offer_cseq, self.keys);
    }

    CallNames names;
    // The tag of side 0, or its URI if it has none.
    std::string caller;
    uint8_t knows_caller = 0;
    // The latest offer. It is kept once it is answered, since an answer may come several times.
    std::vector<Section> offer;
    int8_t offer_side = kUnknownSide;
    uint32_t offer_cseq = 0;
    std::vector<Key> keys;
  };

  void AddKey(const Message& message, uint64_t serial, int8_t side, Dialog* dialog);

  RecencyMap<uint64_t, Dialog> dialogs_;
  uint64_t latest_key_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_SIP_DIALOGS_H_
