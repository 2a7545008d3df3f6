// Reads and resizes an image file with TensorFlow's own decoders. A graph cannot catch their
// errors, which name no file, so they are called from here. What they cannot read goes to Pillow.

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/reporter.h"
#include "kernels/core/base/throwing.h"
#include "kernels/core/image/pixels.h"
#include "kernels/dataset/bridge.h"
#include "kernels/dataset/python_hooks.h"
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

// Whether a failure is that of one picture. If descriptors or memory have run out or a folder is
// gone, skipping would lose all the others too.
bool IsSkippable(const absl::Status& status, const std::string& path) {
  if (!absl::IsNotFound(status)) return absl::IsDataLoss(status);
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path folder = fs::path(path).parent_path();
  // For anything but a link, the target is empty.
  return fs::is_directory((folder / fs::read_symlink(path, ignored)).parent_path(), ignored);
}

// Pixels in RGB, which a JPEG decoder may have shrunk already.
struct Decoded {
  uint8_t* rgb() {
    return picture.rgb.empty() ? tensor.flat<uint8_t>().data()
                               : reinterpret_cast<uint8_t*>(picture.rgb.data());
  }

  // One of the two holds them.
  tf::Tensor tensor;
  Picture picture;
  ImageSize size;
  // The size in the file.
  ImageSize stored;
};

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
    PrepareToThrow();
    try {
      ReadAll(context);
    } catch (const std::exception&) {
      context->SetStatus(ToTf(CurrentException()));
    }
  }

 private:
  void ReadAll(tf::OpKernelContext* context) const {
    const tf::Tensor& paths = context->input(0);
    OP_REQUIRES(context, paths.dims() == 0 || (paths.dims() == 1 && size_.pixels() > 0),
                absl::InvalidArgumentError("paths must be a scalar, or with a size a vector"));
    tf::Tensor* readable = nullptr;
    tf::Tensor* images = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(1, paths.shape(), &readable));
    if (paths.dims() == 1) OP_REQUIRES_OK(context, Allocate(context, size_, &images));
    for (int64_t i = 0; i < paths.NumElements(); ++i) {
      const std::string path = paths.flat<tf::tstring>()(i);
      Decoded decoded;
      const absl::Status status = Read(context, path, &decoded);
      const ImageSize size = Wanted(status.ok() ? decoded.stored : ImageSize{1, 1});
      readable->flat<bool>()(i) = status.ok();
      if (!status.ok()) {
        OP_REQUIRES(context, skip_ && IsSkippable(status, path), status);
        Reporter(stderr).Warn(Cat("skipped ", std::string(status.message())));
      }
      if (images == nullptr) OP_REQUIRES_OK(context, Allocate(context, size, &images));
      uint8_t* const target = images->flat<uint8_t>().data() + i * size.pixels() * channels_;
      if (!status.ok()) {
        std::fill_n(target, size.pixels() * channels_, 0);
        continue;
      }
      if (channels_ == 1) ToGrey(decoded.rgb(), decoded.size.pixels());
      Resize(decoded.rgb(), decoded.size, channels_, size, target);
    }
  }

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

  absl::Status Read(tf::OpKernelContext* context, const std::string& path, Decoded* decoded) const {
    std::string file;
    if (absl::Status read = tf::ReadFileToString(context->env(), path, &file); !read.ok()) {
      return {read.code(), Cat(path, ": cannot be read: ", std::string(read.message()))};
    }
    if (const Status status = Decode(context, file, decoded); !status.ok()) {
      const bool is_bad = status.code() == Code::kDataLoss;
      return ToTf(status.Within(path, is_bad ? ": not a readable image: " : ": "));
    }
    const ImageSize stored = decoded->stored;
    const ImageSize wanted = Wanted(stored);
    if (size_.pixels() > 0 || !IsOverstretched(stored, wanted)) return {};
    return absl::DataLossError(Cat(path, ": load_size=", shorter_side_, " would stretch its ",
                                   stored.height, " x ", stored.width, " pixels to ", wanted.height,
                                   " x ", wanted.width, "; give load_size as (height, width)"));
  }

  Status Decode(tf::OpKernelContext* context, std::string_view file, Decoded* decoded) const {
    const Status refusal = IsUnusualBmp(file) ? DataLoss("TensorFlow reads no BMP of this kind")
                                              : FromTf(DecodeStock(context, file, decoded));
    if (refusal.ok() || refusal.code() == Code::kResourceExhausted) return refusal;
    Status status = DecodeWithPillow(file, &decoded->picture);
    decoded->size = decoded->stored = {decoded->picture.height, decoded->picture.width};
    if (status.code() != Code::kDataLoss) return status;
    return DataLoss(refusal.message(), status.message().empty() ? "" : "; ", status.message());
  }

  absl::Status DecodeStock(tf::OpKernelContext* context, std::string_view file,
                           Decoded* decoded) const {
    tf::Tensor contents(tf::DT_STRING, {});
    contents.scalar<tf::tstring>()().assign_as_view(file.data(), file.size());
    ImageSize& stored = decoded->stored;
    int factor = 1;
    if (tf::Tensor shape; (size_.pixels() > 0 || shorter_side_ > 0) &&
                          StartsWith(file, "\xff\xd8\xff") &&
                          Run(context, jpeg_shape_, contents, &shape).ok()) {
      stored = {shape.vec<int64_t>()(0), shape.vec<int64_t>()(1)};
      if (stored.pixels() > 0) factor = JpegShrinkFactor(stored, Wanted(stored));
    }
    tf::Tensor& rgb = decoded->tensor;
    TF_RETURN_IF_ERROR(Run(context, decoders_.at(factor), contents, &rgb));
    if (rgb.dims() != 3 || rgb.dim_size(2) != 3 || rgb.NumElements() == 0) {
      return absl::InvalidArgumentError(Cat("its shape is ", rgb.shape().DebugString()));
    }
    decoded->size = {rgb.dim_size(0), rgb.dim_size(1)};
    if (factor == 1) stored = decoded->size;
    ApplyBmpPalette(file, decoded->rgb(), decoded->size.pixels());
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
