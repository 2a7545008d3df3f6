#include <algorithm>
#include <cstring>
#include <new>

#include "kernels/capture_dataset.h"
#include "kernels/core/capture/header_columns.h"
#include "kernels/string_packer.h"
#include "kernels/tensor_columns.h"

namespace tfext {
namespace {

// Collects the bytes of a batch in the tensor that will be delivered, which saves a copy.
class ByteCollector {
 public:
  void Attach(tf::Allocator* allocator) { allocator_ = allocator; }

  void Append(std::string_view bytes) {
    if (size_ + bytes.size() > capacity_) Grow(size_ + bytes.size());
    if (!bytes.empty()) std::memcpy(data_ + size_, bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  Status Emit(std::vector<tf::Tensor>* tensors) {
    const auto size = static_cast<int64_t>(size_);
    expected_ = size_ + size_ / 8;
    if (size_ >= kSmallest && size_ >= capacity_ / 2) {
      tensors->push_back(std::exchange(tensor_, {}).Slice(0, size));
      capacity_ = 0;
      return {};
    }
    TFEXT_RETURN_IF_ERROR(AppendTensor(allocator_, tf::DT_UINT8, {size}, tensors));
    if (size > 0) std::memcpy(tensors->back().data(), data_, size_);
    return {};
  }

  void Clear() { size_ = 0; }

 private:
  // Copying less is quicker than a new tensor.
  static constexpr size_t kSmallest = size_t{16} << 10U;

  void Grow(size_t size) {
    const size_t capacity = std::max({size, expected_, kSmallest, 2 * capacity_});
    tf::Tensor larger(allocator_, tf::DT_UINT8, {static_cast<int64_t>(capacity)});
    if (!larger.IsInitialized()) throw std::bad_alloc();
    if (size_ > 0) std::memcpy(larger.data(), data_, size_);
    tensor_ = std::move(larger);
    data_ = static_cast<char*>(tensor_.data());
    capacity_ = capacity;
  }

  tf::Allocator* allocator_ = nullptr;
  tf::Tensor tensor_;
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t expected_ = 0;
};

class PacketReader : public BatchReader, FileSource<CaptureReader> {
 public:
  PacketReader(const CaptureSource& source, FileSet files)
      : FileSource(std::move(files)),
        source_(source),
        tap_(source.capture),
        headers_(source.fields, source.capture.tunnels) {
    for (const std::string& field : source.fields) {
      wants_rows_ |= field != "data" && !headers_.Has(field);
      wants_seconds_ |= field == "timestamp";
      wants_nanoseconds_ |= field == "timestamp_ns";
      wants_data_ |= field == "data";
      wants_bytes_ |= field == "bytes";
    }
  }

  RowSource* source() override { return this; }

  void Attach(tf::Allocator* allocator, const Workers& workers) override {
    bytes_.Attach(allocator);
    workers_ = workers;
  }

  Status Emit(tf::Allocator* allocator, const Workers&, std::vector<tf::Tensor>* tensors) override {
    TensorColumns columns(source_.BatchShape(rows()), allocator, tensors);
    for (const std::string& field : source_.fields) {
      if (field == "bytes") TFEXT_RETURN_IF_ERROR(bytes_.Emit(tensors));
      TFEXT_RETURN_IF_ERROR(EmitField(field, &columns));
    }
    return {};
  }

 private:
  struct Row {
    double seconds;
    int64_t nanoseconds;
    uint32_t captured_length;
    uint32_t wire_length;
    int32_t link_type;
    int32_t interface;
    int32_t file_index;
  };

  int64_t rows() const override { return count_; }

  void Clear() override {
    count_ = 0;
    rows_.clear();
    headers_.Clear();
    data_.clear();
    bytes_.Clear();
    tap_.BeginBatch();
  }

  Step FillFrom(CaptureReader& reader, int64_t limit, Fault* fault) override {
    reader.ReadAheadOn(workers_);
    if (!wants_data_ && !wants_bytes_) reader.ExpectHeadersOnly();
    Packet packet;
    while (count_ < limit) {
      const PacketTap::Result result = tap_.Next(reader, count_ > 0, &packet, fault);
      if (result == PacketTap::Result::kPacket) {
        if (OwnsNext()) Add(packet);
        CountElement();
      } else if (result != PacketTap::Result::kSilence) {
        return result == PacketTap::Result::kEnd ? Step::kEnd : Step::kFault;
      } else if (tap_.IsDue()) {
        break;
      }
    }
    return Step::kItem;
  }

  void Add(const Packet& packet) {
    ++count_;
    if (wants_rows_) {
      Row& row = rows_.emplace_back();
      if (wants_seconds_) row.seconds = packet.time.Seconds();
      if (wants_nanoseconds_) row.nanoseconds = packet.time.Nanoseconds();
      row.captured_length = static_cast<uint32_t>(packet.data.size());
      row.wire_length = packet.wire_length;
      row.link_type = packet.link_type;
      row.interface = packet.interface;
      row.file_index = static_cast<int32_t>(file_index());
    }
    if (wants_data_) packer_.Assign(packet.data, &data_.emplace_back());
    if (wants_bytes_) bytes_.Append(packet.data);
    if (!headers_.empty()) headers_.Add(packet);
  }

  template <typename T, typename Member>
  Status EmitMember(Member Row::* member, Columns* columns) const {
    return columns->AddNumbers<T>(
        [rows = rows_.data(), member](size_t i) { return rows[i].*member; });
  }

  Status EmitField(const std::string& field, TensorColumns* columns) {
    if (field == "timestamp") return EmitMember<double>(&Row::seconds, columns);
    if (field == "timestamp_ns") return EmitMember<int64_t>(&Row::nanoseconds, columns);
    if (field == "captured_length") return EmitMember<int32_t>(&Row::captured_length, columns);
    if (field == "wire_length") return EmitMember<int64_t>(&Row::wire_length, columns);
    if (field == "link_type") return EmitMember<int32_t>(&Row::link_type, columns);
    if (field == "interface") return EmitMember<int32_t>(&Row::interface, columns);
    if (field == "file_index") return EmitMember<int32_t>(&Row::file_index, columns);
    if (field == "bytes") {
      return columns->AddRowSplits([&](size_t i) { return rows_[i].captured_length; });
    }
    if (field == "data") {
      tf::tstring* strings = nullptr;
      TFEXT_RETURN_IF_ERROR(columns->AllocateStrings(&strings));
      std::move(data_.begin(), data_.end(), strings);
      return {};
    }
    return headers_.Emit(field, columns);
  }

  const CaptureSource& source_;
  Workers workers_;
  PacketTap tap_;
  int64_t count_ = 0;
  bool wants_rows_ = false;
  bool wants_seconds_ = false;
  bool wants_nanoseconds_ = false;
  bool wants_data_ = false;
  bool wants_bytes_ = false;
  // These grow with the packets that arrive, so a huge batch_size costs nothing by itself.
  std::vector<Row> rows_;
  HeaderColumns headers_;
  std::vector<tf::tstring> data_;
  ByteCollector bytes_;
  StringPacker packer_;
};

class PcapDatasetKernel : public CaptureDatasetKernel {
 public:
  explicit PcapDatasetKernel(tf::OpKernelConstruction* context) : CaptureDatasetKernel(context) {
    source_.new_reader = [](const CaptureSource& source, FileSet files) {
      return std::make_unique<PacketReader>(source, std::move(files));
    };
  }
};

REGISTER_KERNEL_BUILDER(Name("TfExt>PcapDataset").Device(tf::DEVICE_CPU), PcapDatasetKernel);

}  // namespace
}  // namespace tfext
