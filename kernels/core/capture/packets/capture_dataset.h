#ifndef KERNELS_CORE_CAPTURE_PACKETS_CAPTURE_DATASET_H_
#define KERNELS_CORE_CAPTURE_PACKETS_CAPTURE_DATASET_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/capture/packets/packet_tap.h"
#include "kernels/core/engine/dataset.h"
#include "kernels/core/io/streams.h"

namespace tfext::capture {

// A day. It bounds the options that are given in milliseconds.
constexpr int64_t kMaxMilliseconds = 24 * 3600 * 1000;

// The base of the datasets of packets, flows and calls. It reads the options that they share, and
// lets them read pipes as well as files.
class CaptureDataset : public engine::Dataset {
 public:
  CaptureDataset(std::string_view name, Options& options);

  Status Resolve(const io::FileSystem& files, Reporter* reporter,
                 std::vector<std::string>* names) override;
  std::unique_ptr<engine::Source> NewSource(const engine::SourceContext& context) const final;
  bool reads_stream() const final { return reads_stream_; }

 protected:
  // The context's file system opens streams too.
  virtual std::unique_ptr<engine::Source> NewCaptureSource(engine::SourceContext context) const = 0;

  Status Opened() override;
  std::string OrderDescription() const override;

  const CaptureOptions& capture() const { return capture_; }

 private:
  CaptureOptions capture_;
  std::unique_ptr<io::StreamsOrFiles> streams_;
  bool reads_stream_ = false;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_PACKETS_CAPTURE_DATASET_H_
