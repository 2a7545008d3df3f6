// FlowDataset and RtpAudioDataset.

#include "kernels/capture_dataset.h"
#include "kernels/core/capture/audio_tracker.h"
#include "kernels/core/capture/flow_tracker.h"
#include "kernels/tensor_columns.h"

namespace tfext {
namespace {

class TimelineReader : public BatchReader {
 public:
  TimelineReader(const CaptureSource& source, FileSet files, bool per_file,
                 std::unique_ptr<Tracker> tracker)
      : source_(source),
        timeline_(std::move(files), {source.capture, per_file, source.file.batching.skip_faults},
                  std::move(tracker)) {}

  RowSource* source() override { return &timeline_; }

  void Attach(tf::Allocator*, const Workers& workers) override { timeline_.ReadAheadOn(workers); }

  Status Emit(tf::Allocator* allocator, const Workers&, std::vector<tf::Tensor>* tensors) override {
    TensorColumns columns(source_.BatchShape(timeline_.rows()), allocator, tensors);
    return timeline_.Emit(source_.fields, &columns);
  }

 private:
  const CaptureSource& source_;
  Timeline timeline_;
};

class TimelineKernel : public CaptureDatasetKernel {
 protected:
  using CaptureDatasetKernel::CaptureDatasetKernel;

  // An attribute that decides the rows, so a checkpoint needs it to be the same.
  int64_t Setting(tf::OpKernelConstruction* context, const char* name) {
    const auto value = Attributes(context).Get<int64_t>(name);
    source_.order += Cat(" ", value);
    return value;
  }

  template <typename Options, typename NewTracker>
  void Track(tf::OpKernelConstruction* context, const Options& options, NewTracker new_tracker) {
    const bool per_file = Attributes(context).Get<bool>("per_file");
    source_.order += Cat(" ", per_file, " ", static_cast<int>(source_.capture.tunnels), " ",
                         source_.file.batching.skip_faults);
    source_.new_reader = [=](const CaptureSource& source, FileSet files) {
      auto tracker = new_tracker(options, source.capture.tunnels, files.shard);
      return std::make_unique<TimelineReader>(source, std::move(files), per_file,
                                              std::move(tracker));
    };
  }
};

class FlowDatasetKernel : public TimelineKernel {
 public:
  explicit FlowDatasetKernel(tf::OpKernelConstruction* context) : TimelineKernel(context) {
    const Attributes attributes(context);
    FlowOptions options;
    options.idle_timeout_ns = Setting(context, "idle_timeout_ns");
    options.active_timeout_ns = Setting(context, "active_timeout_ns");
    options.max_flows = Setting(context, "max_flows");
    options.first_packets = Setting(context, "first_packets");
    OP_REQUIRES_OK(context,
                   ToTf(options.first_bytes.Configure(
                       attributes.Get<int64_t>("first_bytes"), attributes.Get<std::string>("start"),
                       attributes.Get<std::vector<std::string>>("mask"))));
    source_.order += " " + options.first_bytes.Description();
    Track(context, options, NewFlowTracker);
  }
};

class RtpAudioDatasetKernel : public TimelineKernel {
 public:
  explicit RtpAudioDatasetKernel(tf::OpKernelConstruction* context) : TimelineKernel(context) {
    AudioOptions options;
    options.track.chunk_ms = Setting(context, "chunk_ms");
    options.track.reorder_ms = Setting(context, "reorder_ms");
    options.track.max_gap_ms = Setting(context, "max_gap_ms");
    options.idle_timeout_ns = Setting(context, "idle_timeout_ns");
    options.max_streams = Setting(context, "max_streams");
    const auto types = Attributes(context).Get<std::vector<std::string>>("payload_types");
    OP_REQUIRES_OK(context, ToTf(ParsePayloadTypes(types, &options.formats)));
    for (const std::string& type : types) source_.order += " " + type;
    Track(context, options, NewAudioTracker);
  }
};

REGISTER_KERNEL_BUILDER(Name("TfExt>FlowDataset").Device(tf::DEVICE_CPU), FlowDatasetKernel);
REGISTER_KERNEL_BUILDER(Name("TfExt>RtpAudioDataset").Device(tf::DEVICE_CPU),
                        RtpAudioDatasetKernel);

}  // namespace
}  // namespace tfext
