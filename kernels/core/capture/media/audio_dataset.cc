#include "kernels/core/capture/media/audio_dataset.h"

#include "kernels/core/capture/media/audio_tracker.h"
#include "kernels/core/capture/media/media_options.h"
#include "kernels/core/capture/timeline/timeline_dataset.h"

namespace tfext::capture {
namespace {

class AudioDataset final : public TimelineDataset {
 public:
  explicit AudioDataset(Options& options) : TimelineDataset("RtpAudioDataset", options) {
    audio_.chunk_ms = options.OptionalInteger("chunk_ms", {1, 600000}).value_or(0);
    audio_.media = ReadMediaOptions(options, &description_);
    if (const auto rate =
            options.OptionalInteger("sample_rate", {kMinSampleRate, kMaxSampleRate})) {
      audio_.sample_rate = static_cast<uint32_t>(*rate);
      description_ += Cat(" rate ", *rate);
      RequireFfmpeg("sample_rate=", audio_.media, options);
    }
    audio_.per_call = options.Flag("per_call");
    if (audio_.per_call) description_ += " per call";
    audio_.fields = batch::ChooseFields(options, AudioFields(audio_.per_call));
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return batch::SpecsOf(audio_.fields, single);
  }

 private:
  std::unique_ptr<Tracker> NewTracker(const engine::SourceContext& context) const override {
    return NewAudioTracker(audio_, capture().tunnels, context.shard, context.reporter);
  }

  std::string TrackerDescription() const override {
    return Cat(" ", audio_.chunk_ms, description_);
  }

  AudioOptions audio_;
  std::string description_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewAudioDataset(Options& options) {
  return std::make_unique<AudioDataset>(options);
}

}  // namespace tfext::capture
