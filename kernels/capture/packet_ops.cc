// decode_packets, packet_bytes, packet_bits and format_ip.

#include "kernels/core/capture/decode/address_text.h"
#include "kernels/core/capture/decode/excerpt.h"
#include "kernels/core/capture/decode/header_columns.h"
#include "kernels/core/capture/decode/packet_bits.h"
#include "kernels/dataset/attributes.h"
#include "kernels/dataset/tensor_sink.h"

namespace tfext {
namespace {

// The inputs of an op on packets.
class Packets {
 public:
  explicit Packets(tf::OpKernelContext* context)
      : data_(context->input(0).flat<tf::tstring>().data()),
        link_types_(context->input(1).flat<int32_t>().data()),
        shares_link_type_(context->input(1).dims() == 0) {}

  capture::Packet operator[](size_t row) const {
    return {
        {}, {data_[row].data(), data_[row].size()}, 0, link_types_[shares_link_type_ ? 0 : row]};
  }

 private:
  const tf::tstring* data_;
  const int32_t* link_types_;
  bool shares_link_type_;
};

// `Op` reads its options in its constructor, and has Emit(packets, writer).
template <typename Op>
class PacketKernel : public tf::OpKernel {
 public:
  explicit PacketKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Value attributes = AttributesOf(def());
    Options options(attributes);
    op_.emplace(options);
    OP_REQUIRES_OK(context, ToTf(options.status()));
  }

  void Compute(tf::OpKernelContext* context) final {
    const tf::TensorShape& shape = context->input(0).shape();
    const tf::TensorShape& link_shape = context->input(1).shape();
    OP_REQUIRES(context, link_shape.dims() == 0 || link_shape == shape,
                ToTf(InvalidArgument("link_type must be a scalar or have the shape of data, ",
                                     shape.DebugString(), ", but has ", link_shape.DebugString())));
    ComputeInto(context, [&](batch::BatchSink* sink) {
      const auto sizes = shape.dim_sizes();
      batch::RowWriter writer({sizes.begin(), sizes.end()}, sink);
      return op_->Emit(Packets(context), &writer);
    });
  }

 private:
  std::optional<Op> op_;
};

class DecodePackets {
 public:
  explicit DecodePackets(Options& options)
      : tunnels_(capture::ReadTunnels(options)), fields_(options.Texts("fields")) {}

  Status Emit(const Packets& packets, batch::RowWriter* writer) const {
    capture::HeaderColumns headers(fields_, tunnels_);
    for (size_t row = 0; row < writer->rows(); ++row) headers.Add(packets[row]);
    for (const std::string& field : fields_) TFEXT_RETURN_IF_ERROR(headers.Emit(field, writer));
    return {};
  }

 private:
  capture::Tunnels tunnels_;
  std::vector<std::string> fields_;
};

class PacketBytes {
 public:
  explicit PacketBytes(Options& options) : excerpt_(options.Integer("length", {1}), options) {}

  Status Emit(const Packets& packets, batch::RowWriter* writer) const {
    constexpr size_t kMaxOutputBytes = size_t{2} << 30U;
    if (writer->rows() > kMaxOutputBytes / excerpt_.length()) {
      return InvalidArgument(writer->rows(), " packets of length ", excerpt_.length(),
                             " exceed 2 GiB; use a smaller length or smaller batches");
    }
    capture::Excerpt excerpt = excerpt_;
    std::vector<size_t> lengths(writer->rows());
    TFEXT_RETURN_IF_ERROR(writer->AddArrays<uint8_t>(
        {static_cast<int64_t>(excerpt.length())},
        [&](size_t row, uint8_t* cells) { lengths[row] = excerpt.Cut(packets[row], cells); }));
    return writer->AddNumbers<int32_t>([&](size_t row) { return lengths[row]; });
  }

 private:
  capture::Excerpt excerpt_;
};

class FormatIpKernel : public tf::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) final {
    const tf::Tensor& addresses = context->input(0);
    const auto sizes = addresses.shape().dim_sizes();
    ComputeInto(context, [&](batch::BatchSink* sink) {
      return capture::EmitIpTexts(addresses.flat<uint8_t>().data(), {sizes.begin(), sizes.end()},
                                  sink);
    });
  }
};

REGISTER_KERNEL_BUILDER(Name("TfExt>FormatIp").Device(tf::DEVICE_CPU), FormatIpKernel);
REGISTER_KERNEL_BUILDER(Name("TfExt>PacketBits").Device(tf::DEVICE_CPU),
                        PacketKernel<capture::PacketBits>);
REGISTER_KERNEL_BUILDER(Name("TfExt>DecodePackets").Device(tf::DEVICE_CPU),
                        PacketKernel<DecodePackets>);
REGISTER_KERNEL_BUILDER(Name("TfExt>PacketBytes").Device(tf::DEVICE_CPU),
                        PacketKernel<PacketBytes>);

}  // namespace

}  // namespace tfext
