#ifndef KERNELS_CORE_CAPTURE_AUDIO_TRACKER_H_
#define KERNELS_CORE_CAPTURE_AUDIO_TRACKER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/capture/audio_track.h"
#include "kernels/core/capture/timeline.h"

namespace tfext {

struct AudioOptions {
  TrackOptions track;
  uint64_t idle_timeout_ns = 0;
  size_t max_streams = 1;
  // For types that no SDP describes.
  PayloadFormats formats;
};

// Takes entries such as "96 L16/16000".
Status ParsePayloadTypes(const std::vector<std::string>& entries, PayloadFormats* formats);

// Finds RTP streams and makes rows of their audio. Shards take the streams in turn.
std::unique_ptr<Tracker> NewAudioTracker(const AudioOptions& options, Tunnels tunnels, Shard shard);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_AUDIO_TRACKER_H_
