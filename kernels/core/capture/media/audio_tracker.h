#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACKER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACKER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/capture/media/audio_fields.h"
#include "kernels/core/capture/media/audio_track.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

struct AudioOptions {
  TrackOptions track;
  uint64_t idle_timeout_ns = 0;
  size_t max_streams = 1;
  // For types that no SDP describes.
  PayloadFormats formats;
  std::vector<AudioField> fields;
};

// Finds RTP streams and makes rows of their audio. Shards take the streams in turn.
std::unique_ptr<Tracker> NewAudioTracker(const AudioOptions& options, Tunnels tunnels,
                                         engine::Shard shard, Reporter* reporter);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACKER_H_
