#ifndef KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_DATASET_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_DATASET_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "kernels/core/capture/packets/capture_dataset.h"
#include "kernels/core/capture/timeline/timeline.h"

namespace tfext::capture {

// The base of the datasets whose rows a Tracker makes.
class TimelineDataset : public CaptureDataset {
 public:
  TimelineDataset(std::string_view name, Options& options)
      : CaptureDataset(name, options), per_file_(options.Flag("per_file")) {}

 protected:
  virtual std::unique_ptr<Tracker> NewTracker(const engine::SourceContext& context) const = 0;
  // The tracker's part of OrderDescription().
  virtual std::string TrackerDescription() const = 0;

 private:
  std::unique_ptr<engine::Source> NewCaptureSource(engine::SourceContext context) const final {
    std::unique_ptr<Tracker> tracker = NewTracker(context);
    return std::make_unique<Timeline>(std::move(context), TimelineOptions{capture(), per_file_},
                                      std::move(tracker));
  }

  std::string OrderDescription() const final {
    return Cat(CaptureDataset::OrderDescription(), TrackerDescription(), " ", per_file_, " ",
               static_cast<int>(capture().tunnels), " ", settings().skip_faults);
  }

  bool per_file_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_DATASET_H_
