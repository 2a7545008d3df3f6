#include "kernels/core/capture/media/conversation.h"

#include <utility>

namespace tfext::capture {

void Conversation::Add(int64_t stream, int channel, AudioRow row, const StreamContext& context) {
  const bool is_first_audio = head.codec == Codec::kEvents && row.head.codec != Codec::kEvents;
  if (channel < head_channel || is_first_audio) {
    head = std::move(row.head);
    head_channel = static_cast<uint8_t>(channel);
    // The source is always the first channel's.
    if (channel == 1) head.key.route = Reversed(head.key.route);
    if (channel == 1 && head.side != kUnknownSide) head.side = 0;
  }
  counts[stream] = row.counts;
  const bool is_in_place = mix.Add(stream, channel, row.sample_rate, std::move(row.clip));
  if (!is_in_place && std::exchange(has_moved, 1) == 0) {
    context.Warn("its audio came after the call's chunk was released, and is placed later than",
                 " its timestamps say");
  }
}

void Conversation::EndStream(int64_t stream, const ReceptionCounts& final_counts) {
  if (counts.erase(stream) != 0) ended_counts += final_counts;
  --open_streams;
}

void Conversation::Release(const MixOptions& options, Resampler* resampler,
                           const StreamContext& context, RecyclingDeque<AudioRow>* rows) {
  // Of key presses without audio.
  constexpr uint32_t kUsualRate = 8000;
  while (auto clip = mix.Cut(open_streams == 0, options, resampler)) {
    ReceptionCounts total = ended_counts;
    for (const auto& each : counts) total += each.second;
    const uint32_t rate = mix.rate(options);
    rows->push_back({head, rate != 0 ? rate : kUsualRate, std::move(*clip), total});
  }
  if (const int64_t pieces = mix.TakeLeftOut(); pieces > 0) {
    context.Undecoded("audio at another rate", pieces,
                      "audio at a lower rate than its call's is left",
                      " out, because it is resampled, ", context.codecs->Obstacle(Codec::kG722));
  }
}

}  // namespace tfext::capture
