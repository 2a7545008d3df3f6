#ifndef KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_DATASET_H_
#define KERNELS_CORE_CAPTURE_TIMELINE_TIMELINE_DATASET_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/core/capture/packets/capture_dataset.h"
#include "kernels/core/capture/timeline/timeline.h"
#include "kernels/core/io/paths.h"

namespace tfext::capture {

// The base of the datasets whose rows a Tracker makes.
class TimelineDataset : public CaptureDataset {
 public:
  TimelineDataset(std::string_view name, Options& options)
      : CaptureDataset(name, options), per_file_(options.Flag("per_file")) {
    if (per_file_ && capture().merge) {
      options.Fail("merge=True reads the files as one, and per_file=True keeps them apart");
    }
  }

  // The files are one timeline, so those of a pattern or directory go by their numbers.
  Status Resolve(const io::FileSystem& files, Reporter* reporter,
                 std::vector<std::string>* names) override {
    std::vector<std::string> resolved;
    for (const std::string& name : *names) {
      std::vector<std::string> paths = {name};
      TFEXT_RETURN_IF_ERROR(CaptureDataset::Resolve(files, reporter, &paths));
      io::SortByNumber(&paths);
      resolved.insert(resolved.end(), paths.begin(), paths.end());
    }
    names->swap(resolved);
    return {};
  }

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
