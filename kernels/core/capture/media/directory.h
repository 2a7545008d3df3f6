#ifndef KERNELS_CORE_CAPTURE_MEDIA_DIRECTORY_H_
#define KERNELS_CORE_CAPTURE_MEDIA_DIRECTORY_H_

#include <cstdint>
#include <utility>

#include "kernels/core/capture/media/route.h"
#include "kernels/core/capture/media/sdp.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// RTSP's channel for packets that are not interleaved with its messages.
constexpr int kNoChannel = -1;

// The tracks on one RTSP connection are told apart as if each had a port of its own.
inline Endpoint OnChannel(const Endpoint& endpoint, int channel) {
  return {endpoint.ip, endpoint.port | static_cast<uint64_t>(channel + 1) << 16U};
}

// The media that signalling has announced, by endpoint.
class Directory {
 public:
  // What is known of the two ends of a route. The pointers are valid until more is added.
  struct Ends {
    explicit operator bool() const { return receiver != nullptr || sender != nullptr; }

    // Brings a stream's description up to date. Its `side` is then the sender's.
    void Describe(const Route& route, Media* stream) const;

    const Media* receiver = nullptr;
    const Media* sender = nullptr;
  };

  // Finding keeps an entry from being forgotten.
  Media* Find(const Endpoint& endpoint);
  Ends Find(const Route& route, int channel = kNoChannel) {
    if (media_.empty()) return {};
    return {Find(OnChannel(route[1], channel)), Find(OnChannel(route[0], channel))};
  }

  void Put(const Endpoint& endpoint, Media media);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.media_);
  }

 private:
  RecencyMap<Endpoint, Media> media_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_DIRECTORY_H_
