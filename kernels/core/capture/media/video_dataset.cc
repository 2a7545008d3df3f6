#include "kernels/core/capture/media/video_dataset.h"

#include "kernels/core/capture/media/media_options.h"
#include "kernels/core/capture/media/video_tracker.h"
#include "kernels/core/capture/timeline/timeline_dataset.h"

namespace tfext::capture {
namespace {

class VideoDataset final : public TimelineDataset {
 public:
  explicit VideoDataset(Options& options) : TimelineDataset("RtpVideoDataset", options) {
    video_.media = ReadMediaOptions(options, &description_);
    video_.decode = options.Flag("decode", /*if_absent=*/true);
    ReadSize(options);
    ReadFps(options);
    video_.fields = batch::ChooseFields(options, VideoFields(video_));
    if (!video_.decode && (video_.height != 0 || video_.fps != 0)) {
      options.Fail("size and fps need decode=True, since coded frames depend on each other");
    }
    for (const VideoField& field : video_.fields) {
      if (field.spec.name == "frame" && video_.height == 0 && !settings().single) {
        options.Fail("the frames of a batch need one size: give size=(height, width)");
      }
    }
    if (video_.decode) RequireFfmpeg("decoding video", video_.media, options);
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return batch::SpecsOf(video_.fields, single);
  }

 private:
  void ReadSize(Options& options) {
    const Value& given = options.Get("size");
    if (given.is_none()) return;
    const auto* pair = given.As<Value::List>();
    if (pair == nullptr || pair->size() != 2)
      return options.FailType("size", "(height, width)", given);
    constexpr int64_t kMaxSide = 16384;
    video_.height =
        static_cast<int32_t>(options.CheckInteger("size's height", (*pair)[0], {1, kMaxSide}));
    video_.width =
        static_cast<int32_t>(options.CheckInteger("size's width", (*pair)[1], {1, kMaxSide}));
    if (int64_t{video_.height} * video_.width > kMaxPixels) {
      options.Fail("size must have at most ", kMaxPixels, " pixels, got ", given.Repr());
    }
  }

  void ReadFps(Options& options) {
    const Value& given = options.Get("fps");
    if (given.is_none()) return;
    if (const auto* whole = given.As<int64_t>()) {
      video_.fps = static_cast<double>(*whole);
    } else if (const auto* number = given.As<double>()) {
      video_.fps = *number;
    } else {
      return options.FailType("fps", "a number", given);
    }
    const bool is_in_range = video_.fps > 0 && video_.fps <= 90000;
    if (!is_in_range) options.Fail("fps must be above 0 and at most 90000, got ", given.Repr());
  }

  std::unique_ptr<Tracker> NewTracker(const engine::SourceContext& context) const override {
    return NewVideoTracker(video_, capture().tunnels, context.shard, context.reporter,
                           context.workers);
  }

  std::string TrackerDescription() const override {
    return Cat(description_, " ", video_.decode, " ", video_.height, " ", video_.width, " ",
               Value(video_.fps).Repr());
  }

  VideoOptions video_;
  std::string description_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewVideoDataset(Options& options) {
  return std::make_unique<VideoDataset>(options);
}

}  // namespace tfext::capture
