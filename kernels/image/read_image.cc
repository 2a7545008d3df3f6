// Reads and resizes an image file with TensorFlow's own decoders. A graph cannot catch their
// errors, which name no file, so they are called from here.

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/reporter.h"
#include "kernels/core/image/pixels.h"
#include "kernels/dataset/bridge.h"
#include "tensorflow/core/framework/node_def_builder.h"
#include "tensorflow/core/platform/env.h"

namespace tfext {
namespace {

using namespace image;
using Kernel = std::unique_ptr<tf::OpKernel>;

// Makes the kernel of a stock op whose one input is a string.
Kernel StockKernel(tf::OpKernelConstruction* context, tf::NodeDefBuilder& builder) {
  tf::NodeDef node;
  absl::Status status = builder.Input("contents", 0, tf::DT_STRING).Finalize(&node);
  Kernel kernel;
  if (status.ok()) {
    kernel = tf::CreateOpKernel(tf::DEVICE_CPU, context->device(), tf::cpu_allocator(), node,
                                context->graph_def_version(), &status);
  }
  context->SetStatus(status);
  return kernel;
}

absl::Status Run(tf::OpKernelContext* outer, const Kernel& kernel, tf::Tensor contents,
                 tf::Tensor* output) {
  const tf::TensorValue input(&contents);
  const tf::AllocatorAttributes attributes;
  tf::OpKernelContext::Params params;
  params.device = outer->device();
  params.op_kernel = kernel.get();
  params.inputs = {&input, 1};
  params.output_attr_array = &attributes;
  tf::OpKernelContext context(&params, 1);
  kernel->Compute(&context);
  TF_RETURN_IF_ERROR(context.status());
  *output = *context.mutable_output(0);
  return {};
}

class ReadImageKernel : public tf::OpKernel {
 public:
  explicit ReadImageKernel(tf::OpKernelConstruction* context) : OpKernel(context) {
    const Attributes attributes(context);
    channels_ = attributes.Get<int32_t>("channels");
    size_ = {attributes.Get<int32_t>("height"), attributes.Get<int32_t>("width")};
    shorter_side_ = attributes.Get<int32_t>("shorter_side");
    skip_ = attributes.Get<bool>("skip");
    OP_REQUIRES(context, channels_ == 1 || channels_ == 3,
                absl::InvalidArgumentError("channels must be 1 or 3"));
    // Always as RGB: the decoders refuse grey for CMYK, BMP, GIF and WebP.
    decoders_[1] = StockKernel(context, tf::NodeDefBuilder("decode", "DecodeImage")
                                            .Attr("channels", 3)
                                            .Attr("expand_animations", false));
    for (const int factor : {2, 4, 8}) {
      decoders_[factor] = StockKernel(
          context,
          tf::NodeDefBuilder("decode", "DecodeJpeg").Attr("channels", 3).Attr("ratio", factor));
    }
    jpeg_shape_ = StockKernel(
        context, tf::NodeDefBuilder("shape", "ExtractJpegShape").Attr("output_type", tf::DT_INT64));
  }

  void Compute(tf::OpKernelContext* context) override {
    const tf::Tensor& paths = context->input(0);
    OP_REQUIRES(context, paths.dims() == 0 || (paths.dims() == 1 && size_.pixels() > 0),
                absl::InvalidArgumentError("paths must be a scalar, or with a size a vector"));
    tf::Tensor* readable = nullptr;
    tf::Tensor* images = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(1, paths.shape(), &readable));
    if (paths.dims() == 1) OP_REQUIRES_OK(context, Allocate(context, size_, &images));
    for (int64_t i = 0; i < paths.NumElements(); ++i) {
      tf::Tensor rgb;
      ImageSize size;
      const absl::Status status = Decode(context, paths.flat<tf::tstring>()(i), &rgb, &size);
      readable->flat<bool>()(i) = status.ok();
      if (!status.ok()) {
        OP_REQUIRES(context, skip_, status);
        Reporter(stderr).Warn(Cat("skipped ", std::string(status.message())));
        size = Wanted({1, 1});
      }
      if (images == nullptr) OP_REQUIRES_OK(context, Allocate(context, size, &images));
      uint8_t* const target = images->flat<uint8_t>().data() + i * size.pixels() * channels_;
      if (!status.ok()) {
        std::fill_n(target, size.pixels() * channels_, 0);
        continue;
      }
      const ImageSize decoded{rgb.dim_size(0), rgb.dim_size(1)};
      if (channels_ == 1) ToGrey(rgb.flat<uint8_t>().data(), decoded.pixels());
      Resize(rgb.flat<uint8_t>().data(), decoded, channels_, size, target);
    }
  }

 private:
  absl::Status Allocate(tf::OpKernelContext* context, ImageSize size, tf::Tensor** images) const {
    tf::TensorShape shape = context->input(0).shape();
    for (const int64_t side : {size.height, size.width, int64_t{channels_}}) {
      TF_RETURN_IF_ERROR(shape.AddDimWithStatus(side));
    }
    return context->allocate_output(0, shape, images);
  }

  ImageSize Wanted(ImageSize stored) const {
    if (size_.pixels() > 0) return size_;
    return shorter_side_ > 0 ? WithShorterSide(stored, shorter_side_) : stored;
  }

  // Gives the pixels, which a JPEG decoder may have shrunk already, and the size to bring them to.
  absl::Status Decode(tf::OpKernelContext* context, const std::string& path, tf::Tensor* rgb,
                      ImageSize* wanted) const {
    std::string file;
    if (absl::Status read = tf::ReadFileToString(context->env(), path, &file); !read.ok()) {
      return {read.code(), Cat(path, ": cannot be read: ", std::string(read.message()))};
    }
    tf::Tensor contents(tf::DT_STRING, {});
    contents.scalar<tf::tstring>()().assign_as_view(file.data(), file.size());
    ImageSize stored;
    int factor = 1;
    if (tf::Tensor shape; (size_.pixels() > 0 || shorter_side_ > 0) &&
                          StartsWith(file, "\xff\xd8\xff") &&
                          Run(context, jpeg_shape_, contents, &shape).ok()) {
      stored = {shape.vec<int64_t>()(0), shape.vec<int64_t>()(1)};
      if (stored.pixels() > 0) factor = JpegShrinkFactor(stored, Wanted(stored));
    }
    absl::Status status = Run(context, decoders_.at(factor), contents, rgb);
    if (status.ok() && (rgb->dims() != 3 || rgb->dim_size(2) != 3 || rgb->NumElements() == 0)) {
      status = absl::InvalidArgumentError(Cat("its shape is ", rgb->shape().DebugString()));
    }
    if (!status.ok()) {
      return absl::DataLossError(
          Cat(path, ": not a readable image: ", std::string(status.message())));
    }
    if (factor == 1) stored = {rgb->dim_size(0), rgb->dim_size(1)};
    ApplyBmpPalette(file, rgb->flat<uint8_t>().data(), rgb->NumElements() / 3);
    *wanted = Wanted(stored);
    return {};
  }

  int channels_ = 3;
  ImageSize size_;
  int64_t shorter_side_ = 0;
  bool skip_ = false;
  // By the factor that they shrink by.
  std::map<int, Kernel> decoders_;
  Kernel jpeg_shape_;
};

REGISTER_KERNEL_BUILDER(Name("TfExt>ReadImage").Device(tf::DEVICE_CPU), ReadImageKernel);

}  // namespace
}  // namespace tfext
