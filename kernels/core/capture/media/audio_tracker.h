#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACKER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACKER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/core/capture/decode/decoder.h"
#include "kernels/core/capture/media/audio_fields.h"
#include "kernels/core/capture/media/stream_context.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

struct AudioOptions {
  MediaOptions media;
  // 0 for whole streams.
  int64_t chunk_ms = 0;
  // 0 for each codec's own.
  uint32_t sample_rate = 0;
  bool per_call = false;
  std::vector<AudioField> fields;
};

// Makes rows of the audio of RTP streams. Shards take the streams, or the calls, in turn.
std::unique_ptr<Tracker> NewAudioTracker(const AudioOptions& options, Tunnels tunnels,
                                         engine::Shard shard, Reporter* reporter);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_TRACKER_H_
