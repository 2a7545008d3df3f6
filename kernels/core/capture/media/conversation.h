#ifndef KERNELS_CORE_CAPTURE_MEDIA_CONVERSATION_H_
#define KERNELS_CORE_CAPTURE_MEDIA_CONVERSATION_H_

#include <cstdint>
#include <deque>
#include <map>

#include "kernels/core/capture/media/audio_fields.h"
#include "kernels/core/capture/media/mix.h"

namespace tfext::capture {

// The streams whose audio goes into one series of rows: those of a call, or a single one that is
// resampled.
struct Conversation {
  // Takes a stream's clip.
  void Add(int64_t stream, int channel, AudioRow row, const StreamContext& context);
  // Takes the counts of a stream that has ended.
  void EndStream(int64_t stream, const ReceptionCounts& final_counts);
  // Makes rows of what is ready.
  void Release(const MixOptions& options, Resampler* resampler, const StreamContext& context,
               RecyclingDeque<AudioRow>* rows);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.number, self.open_streams, self.first_route, self.head, self.head_channel,
            self.mix, self.counts, self.ended_counts, self.has_moved);
  }

  // In order of appearance. Shards go by it.
  int64_t number = 0;
  uint64_t open_streams = 0;
  // Without SIP, the direction that is heard first is the first channel.
  Route first_route{};
  // Of the first stream on the first channel, or until there is one, on the second.
  StreamHead head;
  uint8_t head_channel = 2;
  Mix mix;
  // Of each open stream with audio, and of all ended ones.
  std::map<int64_t, ReceptionCounts> counts;
  ReceptionCounts ended_counts{};
  uint8_t has_moved = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_CONVERSATION_H_
