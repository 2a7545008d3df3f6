// decode_packets and packet_bytes.

#include "kernels/core/capture/excerpt.h"
#include "kernels/core/capture/header_columns.h"
#include "kernels/tensor_columns.h"

namespace tfext {
namespace {

// The inputs of either op.
class Packets {
 public:
  explicit Packets(tf::OpKernelContext* context)
      : data_(context->input(0).flat<tf::tstring>().data()),
        link_types_(context->input(1).flat<int32_t>().data()),
        shares_link_type_(context->input(1).dims() == 0) {}

  Packet operator[](size_t row) const {
    return {
        {}, {data_[row].data(), data_[row].size()}, 0, link_types_[shares_link_type_ ? 0 : row]};
  }

 private:
  const tf::tstring* data_;
  const int32_t* link_types_;
  bool shares_link_type_;
};

class PacketKernel : public tf::OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(tf::OpKernelContext* context) final {
    const tf::TensorShape& shape = context->input(0).shape();
    const tf::TensorShape& link_shape = context->input(1).shape();
    OP_REQUIRES(context, link_shape.dims() == 0 || link_shape == shape,
                ToTf(InvalidArgument("link_type must be a scalar or have the shape of data, ",
                                     shape.DebugString(), ", but has ", link_shape.DebugString())));
    const auto sizes = shape.dim_sizes();
    std::vector<tf::Tensor> outputs;
    TensorColumns columns({sizes.begin(), sizes.end()},
                          context->device()->GetAllocator(GpuCompatible()), &outputs);
    OP_REQUIRES_OK(context, ToTf(Emit(Packets(context), &columns)));
    OP_REQUIRES(context, static_cast<int>(outputs.size()) == context->num_outputs(),
                absl::InvalidArgumentError("output_types does not fit the fields"));
    for (int i = 0; i < context->num_outputs(); ++i) context->set_output(i, std::move(outputs[i]));
  }

 private:
  virtual Status Emit(const Packets& packets, Columns* columns) const = 0;
};

class DecodePackets : public PacketKernel {
 public:
  explicit DecodePackets(tf::OpKernelConstruction* context) : PacketKernel(context) {
    const Attributes attributes(context);
    tunnels_ = TunnelsNamed(attributes.Get<std::string>("tunnels"));
    fields_ = attributes.Get<std::vector<std::string>>("fields");
  }

 private:
  Status Emit(const Packets& packets, Columns* columns) const override {
    HeaderColumns headers(fields_, tunnels_);
    for (size_t row = 0; row < columns->rows(); ++row) headers.Add(packets[row]);
    for (const std::string& field : fields_) TFEXT_RETURN_IF_ERROR(headers.Emit(field, columns));
    return {};
  }

  Tunnels tunnels_ = Tunnels::kOuter;
  std::vector<std::string> fields_;
};

class PacketBytes : public PacketKernel {
 public:
  explicit PacketBytes(tf::OpKernelConstruction* context) : PacketKernel(context) {
    const Attributes attributes(context);
    OP_REQUIRES_OK(context,
                   ToTf(excerpt_.Configure(attributes.Get<int64_t>("length"),
                                           attributes.Get<std::string>("start"),
                                           attributes.Get<std::vector<std::string>>("mask"))));
  }

 private:
  Status Emit(const Packets& packets, Columns* columns) const override {
    constexpr size_t kMaxOutputBytes = size_t{2} << 30U;
    if (columns->rows() > kMaxOutputBytes / excerpt_.length()) {
      return InvalidArgument(columns->rows(), " packets of length ", excerpt_.length(),
                             " exceed 2 GiB; use a smaller length or smaller batches");
    }
    Excerpt excerpt = excerpt_;
    std::vector<size_t> lengths(columns->rows());
    TFEXT_RETURN_IF_ERROR(columns->AddArrays<uint8_t>(
        {static_cast<int64_t>(excerpt.length())},
        [&](size_t row, uint8_t* cells) { lengths[row] = excerpt.Cut(packets[row], cells); }));
    return columns->AddNumbers<int32_t>([&](size_t row) { return lengths[row]; });
  }

  Excerpt excerpt_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>DecodePackets").Device(tf::DEVICE_CPU), DecodePackets);
REGISTER_KERNEL_BUILDER(Name("TfExt>PacketBytes").Device(tf::DEVICE_CPU), PacketBytes);

}  // namespace
}  // namespace tfext
