#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_FIELDS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_FIELDS_H_

#include <deque>
#include <string_view>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/media/audio_track.h"
#include "kernels/core/capture/media/stream_finder.h"

namespace tfext::capture {

struct AudioRow {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.key, self.payload_type, self.sample_rate, self.clip);
  }

  StreamKey key{};
  uint8_t payload_type = 0;
  uint32_t sample_rate = 0;
  Clip clip;
};

using AudioField = batch::Field<std::deque<AudioRow>>;

// Every field of a stream or chunk.
std::vector<AudioField> AudioFields();

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_FIELDS_H_
