#ifndef KERNELS_CORE_CAPTURE_MEDIA_RTSP_SESSIONS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_RTSP_SESSIONS_H_

#include <cstdint>
#include <map>
#include <vector>

#include "kernels/core/capture/media/directory.h"
#include "kernels/core/capture/media/message.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// Follows RTSP (RFC 2326) from a description to the SETUP of each track, and enters the track's
// media in a directory under the client's port or channel.
class RtspSessions {
 public:
  void Add(const Route& route, const Message& message, uint64_t serial, Directory* directory);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.sessions_);
  }

 private:
  struct Session {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.tracks, self.setups);
    }

    std::vector<Section> tracks;
    // The track of each SETUP that awaits its reply, by CSeq.
    std::map<uint32_t, uint32_t> setups;
  };

  // By the client's and the server's addresses. A client may connect anew after it has asked for
  // the description, so its port is left out.
  RecencyMap<Route, Session> sessions_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_RTSP_SESSIONS_H_
