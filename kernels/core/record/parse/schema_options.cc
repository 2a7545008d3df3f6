#include "kernels/core/record/parse/schema_options.h"

#include <algorithm>
#include <map>

namespace tfext::record {
namespace {

batch::Shape ReadShape(Options& options, const std::string& what, const Value& given) {
  batch::Shape shape;
  const auto* sizes = given.As<Value::List>();
  if (sizes == nullptr) {
    options.FailType(what, "a list of sizes", given);
    return shape;
  }
  for (const Value& size : *sizes) {
    shape.push_back(size.is_none() ? kAnySize : options.CheckInteger(what, size, {kAnySize}));
  }
  return shape;
}

FieldSpec ReadField(Options& options) {
  FieldSpec field;
  field.name = options.Text("name");
  field.key = options.Text("key");
  field.dtype = DTypeByName(options.Text("dtype"));
  field.pad_shape = field.shape = ReadShape(options, "shape", options.Get("shape"));
  field.encoding =
      static_cast<Encoding>(options.Choice("encoding", {"auto", "tensor", "list", "raw"}));
  if (const std::optional<bool> sequence = options.OptionalFlag("sequence")) {
    field.section = *sequence ? Section::kFeatureLists : Section::kFeatures;
  }
  field.default_value = options.Text("default");
  field.pad_value = options.Text("pad_value");
  return field;
}

void SetPadShape(Options& options, const Value& given, FieldSpec* field) {
  const std::string what = Cat("pad[", Value(field->name).Repr(), "]");
  const batch::Shape sizes = ReadShape(options, what, given);
  bool fits = sizes.size() == field->shape.size();
  for (size_t i = 0; fits && i < sizes.size(); ++i) {
    if (sizes[i] == kAnySize) continue;
    fits = field->truncates || sizes[i] >= field->shape[i];
    field->pad_shape[i] = sizes[i];
  }
  if (fits) return;
  options.Fail(what, " is ", ShapeText(sizes), ", which cannot hold ", ShapeText(field->shape));
}

// Reads the option `pad`, and returns whether fields are padded.
bool ReadPad(Options& options, const std::map<std::string, FieldSpec*>& fields) {
  const auto* shapes = options.Get("pad").As<Value::Dict>();
  if (shapes == nullptr) return options.Flag("pad");
  for (const auto& [name, shape] : *shapes) {
    if (const auto field = fields.find(name); field != fields.end()) {
      SetPadShape(options, shape, field->second);
      continue;
    }
    Value::List names;
    for (const auto& field : fields) names.emplace_back(field.first);
    options.Fail("pad names ", Value(name).Repr(), ", but the fields are ", Value(names).Repr());
  }
  return true;
}

}  // namespace

Schema ReadFields(Options& options, std::string_view name) {
  Schema fields;
  if (options.Get(name).is_none()) return fields;
  options.ForEach(name, [&](Options& field) { fields.push_back(ReadField(field)); });
  return fields;
}

SchemaOptions::SchemaOptions(Options& options) {
  options.ForEach("schema", [this](Options& field) { batched_.push_back(ReadField(field)); });
  std::map<std::string, FieldSpec*> by_name;
  const bool truncates = options.Flag("truncate");
  if (truncates && options.Get("pad").As<Value::Dict>() == nullptr) {
    options.Fail("truncate=True needs fixed shapes, as in pad={key: shape}");
  }
  for (FieldSpec& field : batched_) {
    by_name[field.name] = &field;
    field.truncates = truncates;
  }
  const bool pads = ReadPad(options, by_name);
  const Packing padded = options.Flag("shapes") ? Packing::kPaddedWithShapes : Packing::kPadded;
  const int64_t multiple = options.Integer("pad_to_multiple", {1, int64_t{1} << 31U});
  if (multiple > 1 && !pads) options.Fail("pad_to_multiple needs pad=True");
  for (FieldSpec& field : batched_) {
    field.pad_multiple = multiple;
    field.packing = field.ragged_rank() == 0 ? Packing::kExact : pads ? padded : Packing::kRagged;
    const std::string shapes = field.name + "_shape";
    if (field.packing == Packing::kPaddedWithShapes && by_name.count(shapes) > 0) {
      options.Fail("the true shapes of ", Value(field.name).Repr(), " would replace the key ",
                   Value(shapes).Repr(), "; pass shapes=False");
    }
  }
  options.Check(CheckSchema(batched_));
  single_ = batched_;
  for (FieldSpec& field : single_) {
    // On its own a record is dense, unless it is a sequence of steps that vary.
    const bool steps_vary = field.section == Section::kFeatureLists && field.ragged_rank() > 1;
    if (field.packing == Packing::kRagged && !steps_vary) field.packing = Packing::kExact;
  }
}

std::vector<batch::OutputSpec> SchemaOptions::Outputs(bool single) const {
  std::vector<batch::OutputSpec> outputs;
  for (const FieldSpec& field : schema(single)) {
    outputs.push_back({field.name, field.dtype->type, field.pad_shape});
    if (field.packing == Packing::kRagged) outputs.back().layout = batch::Layout::kRagged;
    if (field.packing != Packing::kPaddedWithShapes) continue;
    outputs.push_back(
        {field.name + "_shape", batch::Type::kInt64, {static_cast<int64_t>(field.shape.size())}});
  }
  return outputs;
}

}  // namespace tfext::record
