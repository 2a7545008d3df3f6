// What the datasets of packets, flows and audio share.

#ifndef KERNELS_CAPTURE_DATASET_H_
#define KERNELS_CAPTURE_DATASET_H_

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/core/base/file_source.h"
#include "kernels/core/base/streams.h"
#include "kernels/core/capture/packet_tap.h"
#include "kernels/file_dataset.h"
#include "kernels/file_systems.h"

namespace tfext {

// The attributes that ops/capture_ops.cc gives every capture source, and how to read with them.
struct CaptureSource {
  explicit CaptureSource(tf::OpKernelConstruction* context) : file(context) {
    const Attributes attributes(context);
    fields = attributes.Get<std::vector<std::string>>("fields");
    capture = {attributes.Get<std::string>("filter"),
               TunnelsNamed(attributes.Get<std::string>("tunnels")),
               attributes.Get<int64_t>("max_wait_ms")};
    stream_owner = attributes.Get<int64_t>("stream_owner");
    if (!capture.filter.empty()) order = " filter " + capture.filter;
  }

  std::vector<int64_t> BatchShape(int64_t rows) const {
    return file.single ? std::vector<int64_t>() : std::vector<int64_t>{rows};
  }

  FileDatasetOptions file;
  std::vector<std::string> fields;
  CaptureOptions capture;
  int64_t stream_owner = 0;
  // What else decides the elements, for FileDataset::OrderDescription().
  std::string order;
  // The source that it is given outlives the reader.
  std::function<std::unique_ptr<BatchReader>(const CaptureSource&, FileSet)> new_reader;
};

class CaptureDataset : public FileDataset {
 public:
  CaptureDataset(tf::OpKernelContext* context, const CaptureSource& source,
                 std::vector<std::string> names)
      : FileDataset(context, source.file, std::move(names)),
        source_(source),
        files_(TensorFlowFileSystems(), source.stream_owner),
        reads_stream_(std::any_of(paths().begin(), paths().end(), IsStream)) {}

  std::unique_ptr<BatchReader> NewReader(Progress progress) const override {
    return source_.new_reader(source_, {&files_, &paths(), settings().shard, std::move(progress)});
  }

  bool reads_stream() const override { return reads_stream_; }

  std::string OrderDescription() const override {
    return FileDataset::OrderDescription() + source_.order;
  }

 private:
  CaptureSource source_;
  StreamsOrFiles files_;
  bool reads_stream_;
};

// A subclass completes `source_` in its constructor.
class CaptureDatasetKernel : public tf::data::DatasetOpKernel {
 protected:
  explicit CaptureDatasetKernel(tf::OpKernelConstruction* context)
      : DatasetOpKernel(context), source_(context) {}

  CaptureSource source_;

 private:
  void MakeDataset(tf::OpKernelContext* context, tf::data::DatasetBase** dataset) final {
    auto paths = StringsOf<std::string>(context->input(0));
    if (source_.file.resolve) {
      OP_REQUIRES_OK(context, ToTf(ResolveCaptures(TensorFlowFileSystems(), &paths)));
    }
    *dataset = new CaptureDataset(context, source_, std::move(paths));
  }
};

}  // namespace tfext

#endif  // KERNELS_CAPTURE_DATASET_H_
