#ifndef KERNELS_CORE_CAPTURE_AUDIO_COLUMNS_H_
#define KERNELS_CORE_CAPTURE_AUDIO_COLUMNS_H_

#include <deque>
#include <string_view>

#include "kernels/core/capture/audio_track.h"
#include "kernels/core/capture/columns.h"
#include "kernels/core/capture/stream_finder.h"

namespace tfext {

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

Status EmitAudioColumn(std::string_view name, const std::deque<AudioRow>& rows, Columns* columns);

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_AUDIO_COLUMNS_H_
