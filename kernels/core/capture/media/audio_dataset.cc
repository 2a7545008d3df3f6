#include "kernels/core/capture/media/audio_dataset.h"

#include "kernels/core/capture/media/audio_tracker.h"
#include "kernels/core/capture/media/words.h"
#include "kernels/core/capture/timeline/timeline_dataset.h"

namespace tfext::capture {
namespace {

class AudioDataset final : public TimelineDataset {
 public:
  explicit AudioDataset(Options& options) : TimelineDataset("RtpAudioDataset", options) {
    audio_.track.chunk_ms = options.OptionalInteger("chunk_ms", {1, 600000}).value_or(0);
    audio_.track.reorder_ms = options.Integer("reorder_ms", {0, kMaxMilliseconds});
    audio_.track.max_gap_ms = options.Integer("max_gap_ms", {0, 3600000});
    audio_.idle_timeout_ns = options.Timeout("idle_timeout");
    audio_.max_streams = options.Integer("max_streams", {1});
    for (const std::string& entry : options.Texts("payload_types")) AddPayloadType(entry, options);
    audio_.fields = batch::ChooseFields(options, AudioFields());
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return batch::SpecsOf(audio_.fields, single);
  }

 private:
  // An entry reads "96 L16/16000".
  void AddPayloadType(const std::string& entry, Options& options) {
    std::string_view description = entry;
    const auto number = NumberIn(TakeWord(&description), 127);
    const PayloadFormat format = PayloadFormat::Parse(description);
    if (!number || format.codec == Codec::kOther) {
      return options.Fail("payload type ", entry.substr(0, entry.find(' ')),
                          " must be PCMU, PCMA, L16, CN or telephone-event, with a rate from 1000",
                          " to ", kMaxSampleRate, " as in 'L16/16000'; got ", Quoted(description));
    }
    audio_.formats[static_cast<uint8_t>(*number)] = format;
    payload_types_ += " " + entry;
  }

  std::unique_ptr<Tracker> NewTracker(const engine::SourceContext& context) const override {
    return NewAudioTracker(audio_, capture().tunnels, context.shard, context.reporter);
  }

  std::string TrackerDescription() const override {
    const TrackOptions& track = audio_.track;
    return Cat(" ", track.chunk_ms, " ", track.reorder_ms, " ", track.max_gap_ms, " ",
               audio_.idle_timeout_ns, " ", audio_.max_streams, payload_types_);
  }

  AudioOptions audio_;
  std::string payload_types_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewAudioDataset(Options& options) {
  return std::make_unique<AudioDataset>(options);
}

}  // namespace tfext::capture
