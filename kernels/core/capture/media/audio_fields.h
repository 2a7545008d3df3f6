#ifndef KERNELS_CORE_CAPTURE_MEDIA_AUDIO_FIELDS_H_
#define KERNELS_CORE_CAPTURE_MEDIA_AUDIO_FIELDS_H_

#include <deque>
#include <vector>

#include "kernels/core/batch/field.h"
#include "kernels/core/capture/media/clip.h"
#include "kernels/core/capture/media/reception.h"
#include "kernels/core/capture/media/stream_context.h"

namespace tfext::capture {

struct AudioRow {
  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.head, self.sample_rate, self.clip);
    archive.Since(2, self.counts);
    archive.Require(IsSampleRate(self.sample_rate));
  }

  StreamHead head;
  uint32_t sample_rate = 0;
  Clip clip;
  ReceptionCounts counts{};
};

using AudioField = batch::Field<RecyclingDeque<AudioRow>>;

// Every field of a stream, a call or a chunk. A call's samples come in pairs.
std::vector<AudioField> AudioFields(bool per_call);

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_AUDIO_FIELDS_H_
