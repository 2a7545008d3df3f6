#include "kernels/record_tensors.h"

#include <memory>
#include <utility>

#include "kernels/recycling_allocator.h"

namespace tfext {
namespace {

class TensorOutputs : public Outputs {
 public:
  TensorOutputs(tf::Allocator* allocator, std::vector<tf::Tensor>* tensors)
      : allocator_(allocator), tensors_(tensors) {}

  Status Allocate(const DType& dtype, const std::vector<int64_t>& shape, char** data) override {
    const auto type = static_cast<tf::DataType>(dtype.number);
    TFEXT_RETURN_IF_ERROR(AppendTensor(allocator_, type, shape, tensors_));
    tf::Tensor& tensor = tensors_->back();
    void* buffer = tensor.data();
    if (type == tf::DT_STRING) {
      strings_.push_back(
          {tensor.flat<tf::tstring>().data(), std::vector<std::string_view>(tensor.NumElements())});
      buffer = strings_.back().views.data();
    }
    *data = static_cast<char*>(buffer);
    return {};
  }

  Status Adopt(const Reservation& reservation, const std::vector<int64_t>& dims) override {
    const auto& flat = *static_cast<const tf::Tensor*>(reservation.owner.get());
    tf::TensorShape shape;
    TFEXT_RETURN_IF_ERROR(FromTf(tf::TensorShape::BuildTensorShape(dims, &shape)));
    if (shape.num_elements() <= flat.NumElements() &&
        tensors_->emplace_back().CopyFrom(flat.Slice(0, shape.num_elements()), shape)) {
      return {};
    }
    return FailedPrecondition("a batch does not fit the memory reserved for it");
  }

  // The core wrote views into the records.
  void CopyStrings() {
    for (auto& [strings, views] : strings_) {
      for (size_t i = 0; i < views.size(); ++i) strings[i].assign(views[i].data(), views[i].size());
    }
  }

 private:
  struct Strings {
    tf::tstring* strings;
    std::vector<std::string_view> views;
  };

  tf::Allocator* allocator_;
  std::vector<tf::Tensor>* tensors_;
  std::vector<Strings> strings_;
};

std::vector<int64_t> DimsOf(const tf::PartialTensorShape& shape) {
  const auto dims = shape.dim_sizes();
  return {dims.begin(), dims.end()};
}

}  // namespace

Schema SchemaFromAttributes(tf::OpKernelConstruction* context) {
  using Texts = std::vector<std::string>;
  using Shapes = std::vector<tf::PartialTensorShape>;
  const Attributes attributes(context);
  const auto names = attributes.Get<Texts>("names");
  const auto keys = attributes.Get<Texts>("keys");
  const auto dtypes = attributes.Get<tf::DataTypeVector>("dtypes");
  const auto shapes = attributes.Get<Shapes>("shapes");
  const auto encodings = attributes.Get<Texts>("encodings");
  const auto sections = attributes.Get<Texts>("sections");
  const auto defaults = attributes.Get<Texts>("defaults");
  const auto layouts = attributes.Get<Texts>("layouts");
  const auto pad_shapes = attributes.Get<Shapes>("pad_shapes");
  const auto pad_multiple = attributes.Get<int64_t>("pad_to_multiple");
  for (const size_t size : {keys.size(), dtypes.size(), shapes.size(), encodings.size(),
                            sections.size(), defaults.size(), layouts.size(), pad_shapes.size()}) {
    if (size == names.size()) continue;
    context->SetStatus(absl::InvalidArgumentError("the schema's lists differ in length"));
    return {};
  }
  Schema schema(names.size());
  for (size_t i = 0; i < schema.size(); ++i) {
    FieldSpec& field = schema[i];
    field.name = names[i];
    field.key = keys[i];
    field.dtype = DTypeByNumber(dtypes[i]);
    field.shape = DimsOf(shapes[i]);
    field.encoding = EncodingByName(encodings[i]).value_or(Encoding::kAuto);
    if (sections[i] == "features") field.section = Section::kFeatures;
    if (sections[i] == "feature_lists") field.section = Section::kFeatureLists;
    field.default_value = defaults[i];
    field.layout = layouts[i] == "ragged"               ? Layout::kRagged
                   : layouts[i] == "padded"             ? Layout::kPadded
                   : layouts[i] == "padded_with_shapes" ? Layout::kPaddedWithShapes
                                                        : Layout::kExact;
    field.pad_shape = DimsOf(pad_shapes[i]);
    field.pad_multiple = pad_multiple;
  }
  context->SetStatus(ToTf(CheckSchema(schema)));
  return schema;
}

Reserve ReserveFrom(tf::Allocator* allocator) {
  return [allocator](const DType& dtype, size_t rows, int64_t row_elements) -> Reservation {
    const auto flat =
        std::make_shared<tf::Tensor>(allocator, static_cast<tf::DataType>(dtype.number),
                                     tf::TensorShape({static_cast<int64_t>(rows) * row_elements}));
    return {static_cast<char*>(flat->data()), rows, flat};
  };
}

Status BatchToTensors(const RecordBatch& batch, bool single, tf::Allocator* allocator,
                      const Workers& workers, std::vector<tf::Tensor>* tensors) {
  TensorOutputs outputs(allocator, tensors);
  TFEXT_RETURN_IF_ERROR(batch.Write(single, workers, &outputs));
  outputs.CopyStrings();
  return {};
}

Status SetOutputs(const RecordBatch& batch, bool single, tf::OpKernelContext* context) {
  std::vector<tf::Tensor> tensors;
  TFEXT_RETURN_IF_ERROR(BatchToTensors(batch, single, RecyclingAllocator::ForOutputs(context),
                                       WorkersOf(context), &tensors));
  bool fits = static_cast<int>(tensors.size()) == context->num_outputs();
  for (int i = 0; fits && i < context->num_outputs(); ++i) {
    fits = tensors[i].dtype() == context->expected_output_dtype(i);
    if (fits) context->set_output(i, std::move(tensors[i]));
  }
  return fits ? Status() : InvalidArgument("output_types does not fit the schema");
}

}  // namespace tfext
