#ifndef KERNELS_CORE_CAPTURE_MEDIA_VIDEO_TRACKER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_VIDEO_TRACKER_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/decode/decoder.h"
#include "kernels/core/capture/media/picture.h"
#include "kernels/core/capture/media/stream_context.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

struct VideoRow {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.head, self.time, self.is_key, self.is_complete, self.height, self.width,
            self.data);
  }

  StreamHead head;
  int64_t time = 0;
  uint8_t is_key = 0;
  uint8_t is_complete = 0;
  // As it is delivered. 0 if it is not decoded.
  int32_t height = 0;
  int32_t width = 0;
  // The coded frame. A decoded one has a picture, which is converted straight into the batch, or
  // once it has been saved, its RGB here.
  std::string data;
  Picture picture;
};

using VideoField = batch::Field<std::deque<VideoRow>>;

struct VideoOptions {
  MediaOptions media;
  bool decode = true;
  // 0 for each frame's own.
  int32_t height = 0;
  int32_t width = 0;
  // 0 for all frames.
  double fps = 0;
  std::vector<VideoField> fields;
};

// Every field of a frame. The tracker itself fills `frame`.
std::vector<VideoField> VideoFields(const VideoOptions& options);

// Makes rows of the frames of RTP streams. Shards take the streams of video in turn.
std::unique_ptr<Tracker> NewVideoTracker(const VideoOptions& options, Tunnels tunnels,
                                         engine::Shard shard, Reporter* reporter,
                                         Workers workers = {});

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_VIDEO_TRACKER_H_
