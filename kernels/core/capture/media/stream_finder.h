#ifndef KERNELS_CORE_CAPTURE_MEDIA_STREAM_FINDER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_STREAM_FINDER_H_

#include <cstdint>
#include <vector>

#include "kernels/core/capture/media/route.h"
#include "kernels/core/capture/media/rtp.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// Tells RTP from other UDP without signalling. A quarter of all random bytes pass as one RTP
// header, so packets are held until several agree.
class StreamFinder {
 public:
  // Whether the packet proves its stream.
  bool Add(const StreamKey& key, HeldPacket packet);
  // Hands over all that is held of a stream, in the order of capture.
  std::vector<HeldPacket> Take(const StreamKey& key);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.candidates_, self.bytes_);
  }

 private:
  RecencyMap<StreamKey, std::vector<HeldPacket>> candidates_;
  uint64_t bytes_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_STREAM_FINDER_H_
