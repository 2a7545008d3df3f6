#include <algorithm>
#include <cstring>
#include <iterator>

#include "kernels/core/base/file_source.h"
#include "kernels/core/base/paths.h"
#include "kernels/core/capture/capture_reader.h"
#include "kernels/file_dataset.h"
#include "kernels/file_systems.h"
#include "kernels/string_packer.h"

namespace tfext {
namespace {

enum class Field {
  kTimestamp,
  kTimestampNs,
  kData,
  kBytes,
  kCapturedLength,
  kWireLength,
  kLinkType,
  kInterface,
  kFileIndex,
};

constexpr std::string_view kFieldNames[] = {"timestamp", "timestamp_ns",    "data",
                                            "bytes",     "captured_length", "wire_length",
                                            "link_type", "interface",       "file_index"};

class PacketReader : public BatchReader, FileSource<CaptureReader> {
 public:
  PacketReader(FileSet files, const std::vector<Field>& fields, bool single)
      : FileSource(std::move(files)),
        fields_(fields),
        single_(single),
        wants_data_(std::count(fields.begin(), fields.end(), Field::kData) > 0),
        wants_bytes_(std::count(fields.begin(), fields.end(), Field::kBytes) > 0) {}

  RowSource* source() override { return this; }

  Status Emit(tf::Allocator* allocator, const Workers&, std::vector<tf::Tensor>* tensors) override {
    allocator_ = allocator;
    tensors_ = tensors;
    for (const Field field : fields_) TFEXT_RETURN_IF_ERROR(EmitField(field));
    return {};
  }

 private:
  // The packet's `data` is kept only for its size.
  struct Row {
    Packet packet;
    int64_t file_index;
  };

  int64_t rows() const override { return static_cast<int64_t>(rows_.size()); }

  void Clear() override {
    rows_.clear();
    data_.clear();
    bytes_.clear();
  }

  Step FillFrom(CaptureReader& reader, int64_t limit, Fault* fault) override {
    Packet packet;
    Status status;
    while (rows() < limit) {
      const Step step = reader.Next(&packet, &status);
      if (step == Step::kFault) *fault = Fault::OfReading(std::move(status), path());
      if (step != Step::kItem) return step;
      if (OwnsNext()) {
        rows_.push_back({packet, file_index()});
        if (wants_data_) packer_.Assign(packet.data, &data_.emplace_back());
        if (wants_bytes_) bytes_.append(packet.data);
      }
      CountElement();
    }
    return Step::kItem;
  }

  template <typename T>
  Status Allocate(const std::vector<int64_t>& shape, T** values) {
    TFEXT_RETURN_IF_ERROR(AppendTensor(allocator_, tf::DataTypeToEnum<T>::value, shape, tensors_));
    *values = tensors_->back().flat<T>().data();
    return {};
  }

  template <typename T, typename Get>
  Status EmitColumn(const Get& get) {
    T* values = nullptr;
    TFEXT_RETURN_IF_ERROR(single_ ? Allocate({}, &values) : Allocate({rows()}, &values));
    for (const Row& row : rows_) *values++ = get(row);
    return {};
  }

  // One buffer, and for a batch its row splits.
  Status EmitBytes() {
    uint8_t* values = nullptr;
    TFEXT_RETURN_IF_ERROR(Allocate({static_cast<int64_t>(bytes_.size())}, &values));
    bytes_.copy(reinterpret_cast<char*>(values), bytes_.size());
    if (single_) return {};
    int64_t* splits = nullptr;
    TFEXT_RETURN_IF_ERROR(Allocate({rows() + 1}, &splits));
    splits[0] = 0;
    for (size_t i = 0; i < rows_.size(); ++i)
      splits[i + 1] = splits[i] + rows_[i].packet.data.size();
    return {};
  }

  Status EmitField(Field field) {
    switch (field) {
      case Field::kTimestamp:
        return EmitColumn<double>([](const Row& row) { return row.packet.time.Seconds(); });
      case Field::kTimestampNs:
        return EmitColumn<int64_t>([](const Row& row) { return row.packet.time.Nanoseconds(); });
      case Field::kData:
        return EmitColumn<tf::tstring>([this](const Row& row) -> tf::tstring&& {
          return std::move(data_[&row - rows_.data()]);
        });
      case Field::kBytes:
        return EmitBytes();
      case Field::kCapturedLength:
        return EmitColumn<int32_t>([](const Row& row) { return row.packet.data.size(); });
      case Field::kWireLength:
        return EmitColumn<int64_t>([](const Row& row) { return row.packet.wire_length; });
      case Field::kLinkType:
        return EmitColumn<int32_t>([](const Row& row) { return row.packet.link_type; });
      case Field::kInterface:
        return EmitColumn<int32_t>([](const Row& row) { return row.packet.interface; });
      case Field::kFileIndex:
        return EmitColumn<int32_t>([](const Row& row) { return row.file_index; });
    }
    return {};
  }

  const std::vector<Field>& fields_;
  const bool single_;
  const bool wants_data_;
  const bool wants_bytes_;
  // These grow with the packets that arrive, so a huge batch_size costs nothing by itself.
  std::vector<Row> rows_;
  std::vector<tf::tstring> data_;
  std::string bytes_;
  StringPacker packer_;
  // During Emit().
  tf::Allocator* allocator_ = nullptr;
  std::vector<tf::Tensor>* tensors_ = nullptr;
};

class PcapDataset : public FileDataset {
 public:
  PcapDataset(tf::OpKernelContext* context, const FileDatasetOptions& options,
              std::vector<std::string> paths, std::vector<Field> fields)
      : FileDataset(context, options, std::move(paths)), fields_(std::move(fields)) {}

  std::unique_ptr<BatchReader> NewReader(Progress progress) const override {
    return std::make_unique<PacketReader>(
        FileSet{&TensorFlowFileSystems(), &paths(), settings().shard, std::move(progress)}, fields_,
        settings().single);
  }

 private:
  std::vector<Field> fields_;
};

class PcapDatasetKernel : public tf::data::DatasetOpKernel {
 public:
  explicit PcapDatasetKernel(tf::OpKernelConstruction* context)
      : DatasetOpKernel(context), options_(context) {
    for (const auto& name : Attributes(context).Get<std::vector<std::string>>("fields")) {
      const auto* known = std::find(std::begin(kFieldNames), std::end(kFieldNames), name);
      OP_REQUIRES(context, known != std::end(kFieldNames),
                  ToTf(InvalidArgument("there is no field ", Quoted(name))));
      fields_.push_back(static_cast<Field>(known - kFieldNames));
    }
  }

 private:
  void MakeDataset(tf::OpKernelContext* context, tf::data::DatasetBase** dataset) override {
    auto paths = StringsOf<std::string>(context->input(0));
    if (options_.resolve) {
      OP_REQUIRES_OK(context, ToTf(ResolvePaths(TensorFlowFileSystems(), IsCapture, &paths)));
    }
    *dataset = new PcapDataset(context, options_, std::move(paths), fields_);
  }

  FileDatasetOptions options_;
  std::vector<Field> fields_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>PcapDataset").Device(tf::DEVICE_CPU), PcapDatasetKernel);

}  // namespace
}  // namespace tfext
