#include "kernels/core/record/example/schema.h"

namespace tfext::record {

const char* EncodingName(Encoding encoding) {
  constexpr const char* kNames[] = {"auto", "tensor", "list", "raw"};
  return kNames[static_cast<int>(encoding)];
}

std::optional<Encoding> EncodingByName(std::string_view name) {
  for (const Encoding each :
       {Encoding::kAuto, Encoding::kTensor, Encoding::kList, Encoding::kRaw}) {
    if (name == EncodingName(each)) return each;
  }
  return std::nullopt;
}

Status CheckSchema(const Schema& schema) {
  for (const FieldSpec& field : schema) {
    const char* problem = nullptr;
    if (field.dtype == nullptr) {
      problem = "its dtype is not supported";
    } else if (field.encoding == Encoding::kRaw && field.dtype->kind == TypeKind::kString) {
      problem = "strings have no raw encoding";
    } else if (field.section == Section::kFeatureLists && field.shape.empty()) {
      problem = "a sequence needs a dimension for its steps";
    } else if (!field.pad_shape.empty() && field.pad_shape.size() != field.shape.size()) {
      problem = "its padded shape has another rank";
    } else if (!field.pad_value.empty() && field.dtype->kind != TypeKind::kString &&
               field.pad_value.size() != field.dtype->size) {
      problem = "its pad_value is not of its dtype";
    } else if (field.pad_multiple < 1) {
      problem = "pad_to_multiple must be positive";
    }
    if (problem != nullptr) return InvalidArgument("field ", Quoted(field.name), ": ", problem);
  }
  return {};
}

std::string ShapeText(const int64_t* dims, size_t rank) {
  std::string text = "[";
  for (size_t i = 0; i < rank; ++i) {
    if (i > 0) text += ", ";
    text += dims[i] == kAnySize ? "None" : std::to_string(dims[i]);
  }
  return text + "]";
}

std::string PythonSource(const Schema& schema) {
  constexpr size_t kWhole = std::string::npos;
  std::string source;
  for (const FieldSpec& field : schema) {
    std::string options;
    if (field.encoding == Encoding::kTensor && field.dtype->kind == TypeKind::kString) {
      options += ", encoding=\"tensor\"";
    }
    if (field.section == Section::kFeatureLists) options += ", sequence=True";
    if (field.key != field.name) options += Cat(", key=", Quoted(field.key, kWhole));
    source += Cat(source.empty() ? "" : ", ", Quoted(field.name, kWhole), ": ",
                  options.empty() ? "tf.TensorSpec(" : "tfe.Field(", ShapeText(field.shape),
                  ", tf.", field.dtype->name, options, ")");
  }
  return Cat("{", source, "}");
}

}  // namespace tfext::record
