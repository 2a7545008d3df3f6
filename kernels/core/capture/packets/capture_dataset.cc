#include "kernels/core/capture/packets/capture_dataset.h"

#include <algorithm>
#include <utility>

namespace tfext::capture {

CaptureDataset::CaptureDataset(std::string_view name, Options& options) : Dataset(name, options) {
  if (!options.IsNone("filter")) capture_.filter = options.Text("filter");
  capture_.merge = options.Flag("merge");
  capture_.tunnels = ReadTunnels(options);
  if (const auto wait = options.OptionalInteger("max_wait_ms", {0, kMaxMilliseconds})) {
    capture_.max_wait_ms = *wait;
    if (settings().batching.drop_remainder) {
      options.Fail("max_wait_ms releases short batches, which drop_remainder forbids");
    }
  }
}

Status CaptureDataset::Resolve(const io::FileSystem& files, Reporter*,
                               std::vector<std::string>* names) {
  return ResolveCaptures(files, names);
}

Status CaptureDataset::Opened() {
  streams_ = std::make_unique<io::StreamsOrFiles>(files(), identity());
  reads_stream_ = std::any_of(paths().begin(), paths().end(), io::IsStream);
  return {};
}

std::unique_ptr<engine::Source> CaptureDataset::NewSource(
    const engine::SourceContext& context) const {
  engine::SourceContext with_streams = context;
  with_streams.files = streams_.get();
  return NewCaptureSource(std::move(with_streams));
}

std::string CaptureDataset::OrderDescription() const {
  return Cat(capture_.filter.empty() ? "" : " filter " + capture_.filter,
             capture_.merge ? " merge" : "");
}

}  // namespace tfext::capture
