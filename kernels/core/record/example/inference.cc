#include "kernels/core/record/example/inference.h"

#include "kernels/core/record/example/values.h"
#include "kernels/core/record/framing/record_reader.h"

namespace tfext::record {
namespace {

using Evidence = SchemaInferrer::Evidence;

std::string Describe(const Evidence& evidence) {
  if (evidence.tensor_dtype == nullptr) return ListName(evidence.kind);
  return Cat(evidence.tensor_dtype->name, " ", ShapeText(evidence.tensor_shape));
}

Status Merge(const Evidence& more, Evidence* known) {
  const bool lacked_kind = known->has_step_without_kind || more.has_step_without_kind;
  const int64_t records = known->records + more.records;
  if (known->kind == ListKind::kNone) {
    *known = more;
  } else if (more.kind != ListKind::kNone) {
    const bool tensors = known->tensor_dtype != nullptr && more.tensor_dtype != nullptr;
    if (more.kind != known->kind ||
        (tensors && (more.tensor_dtype != known->tensor_dtype ||
                     more.tensor_shape.size() != known->tensor_shape.size()))) {
      return InvalidArgument("expected ", Describe(*known), " as before, found ", Describe(more));
    }
    if (more.length != known->length) known->length = kAnySize;
    if (!tensors) known->tensor_dtype = nullptr;
    for (size_t i = 0; tensors && i < more.tensor_shape.size(); ++i) {
      if (more.tensor_shape[i] != known->tensor_shape[i]) known->tensor_shape[i] = kAnySize;
    }
  }
  known->has_step_without_kind = lacked_kind;
  known->records = records;
  return {};
}

Status ObserveFeature(std::string_view message, Evidence* evidence) {
  Feature feature;
  if (!ParseFeature(message, &feature)) return NotAnExample();
  evidence->kind = feature.kind;
  if (feature.kind == ListKind::kNone) return {};
  Values values;
  std::string_view bytes;
  TFEXT_RETURN_IF_ERROR(ScanList(feature, &values, &bytes));
  evidence->length = values.count;
  if (feature.kind == ListKind::kBytes && values.count == 1 && StartsLikeTensor(bytes) &&
      !ScanTensor(bytes, &evidence->tensor_dtype, &evidence->tensor_shape, &values).ok()) {
    evidence->tensor_dtype = nullptr;
  }
  return {};
}

Status ObserveSequence(std::string_view feature_list, Evidence* evidence) {
  Status status;
  const bool valid = ForEachMessage(feature_list, 1, [&](std::string_view message) {
    Evidence step;
    status = ObserveFeature(message, &step);
    step.has_step_without_kind = step.kind == ListKind::kNone;
    if (status.ok()) status = Merge(step, evidence);
    return status.ok();
  });
  return valid || !status.ok() ? status : NotAnExample();
}

// Whether a record without entries is an empty Example, not some other message.
bool IsEmptyExample(std::string_view record) {
  WireReader reader(record);
  for (WireField field; reader.Next(&field);) {
    if (field.number > 2 || field.type != WireType::kBytes || !field.bytes.empty()) return false;
  }
  return true;
}

}  // namespace

Status SchemaInferrer::Add(std::string_view record) {
  std::map<std::pair<std::string_view, Section>, std::string_view> entries;
  for (const Section section : {Section::kFeatures, Section::kFeatureLists}) {
    const auto keep_last = [&](std::string_view key, std::string_view value) {
      entries[{key, section}] = value;
    };
    if (!ForEachEntry(record, section, keep_last)) return NotAnExample();
  }
  if (entries.empty() && !IsEmptyExample(record)) {
    return InvalidArgument("it is not a tf.train.Example: it is some other protocol buffer");
  }
  std::vector<std::pair<decltype(evidence_)::key_type, Evidence>> updates;
  updates.reserve(entries.size());
  for (const auto& [place, value] : entries) {
    const auto [key, section] = place;
    if (!keys_.empty() && keys_.find(key) == keys_.end()) continue;
    Evidence seen;
    Status status = section == Section::kFeatures ? ObserveFeature(value, &seen)
                                                  : ObserveSequence(value, &seen);
    seen.records = seen.kind == ListKind::kNone ? 0 : 1;
    auto& [name, merged] = updates.emplace_back(std::pair(std::string(key), section), Evidence());
    if (const auto known = evidence_.find(name); known != evidence_.end()) merged = known->second;
    if (status.ok()) status = Merge(seen, &merged);
    if (!status.ok()) return status.Within("key ", Quoted(key), ": ");
  }
  for (auto& [name, merged] : updates) evidence_[std::move(name)] = std::move(merged);
  ++records_;
  return {};
}

Status SchemaInferrer::Result(Schema* schema) const {
  schema->clear();
  for (const auto& [place, evidence] : evidence_) {
    if (evidence.kind == ListKind::kNone) continue;
    const bool is_sequence = place.second == Section::kFeatureLists;
    const bool has_gaps =
        is_sequence ? evidence.has_step_without_kind : evidence.records < records_;
    FieldSpec field;
    field.name = field.key = place.first;
    if (evidence.tensor_dtype != nullptr) {
      field.encoding = Encoding::kTensor;
      field.dtype = evidence.tensor_dtype;
      field.shape = evidence.tensor_shape;
    } else {
      constexpr const char* kTypeOfList[] = {"", "string", "float32", "int64"};
      field.encoding = Encoding::kList;
      field.dtype = DTypeByName(kTypeOfList[static_cast<int>(evidence.kind)]);
      if (evidence.length != 1 || has_gaps) field.shape = {evidence.length};
    }
    // What is missing reads as empty, which takes a dimension that can be 0.
    if (has_gaps && field.ragged_rank() == 0) {
      if (field.shape.empty()) {
        return InvalidArgument("key ", Quoted(field.key), " is a ", field.dtype->name,
                               " scalar that some records lack; leave it out with keys=, or give",
                               " a schema= in which it has a default");
      }
      field.shape[0] = kAnySize;
    }
    if (is_sequence) {
      field.section = Section::kFeatureLists;
      field.shape.insert(field.shape.begin(), kAnySize);
      if (!schema->empty() && schema->back().key == field.key) {
        do {
          field.name += "_sequence";
        } while (evidence_.count({field.name, Section::kFeatures}) != 0 ||
                 evidence_.count({field.name, Section::kFeatureLists}) != 0);
      }
    } else if (evidence_.count({field.key, Section::kFeatureLists}) != 0) {
      field.section = Section::kFeatures;
    }
    schema->push_back(std::move(field));
  }
  return {};
}

Status SampleRecords(const io::FileSystem& files, const std::vector<std::string>& paths,
                     const SampleOptions& options, const io::Progress& progress,
                     SchemaInferrer* inferrer, SampleFaults* faults) {
  int64_t records = 0;
  int64_t bytes = 0;
  for (const std::string& path : paths) {
    RecordReader reader;
    TFEXT_RETURN_IF_ERROR(reader.Open(files, path, progress));
    while (true) {
      if (records >= options.max_records || bytes >= options.max_bytes) return {};
      std::string_view record;
      Status status;
      const Step step = reader.Next(&record, &status);
      if (step == Step::kEnd) break;
      if (step == Step::kFault) {
        if (status.code() != Code::kDataLoss) return status;
        if (faults->first_damage.ok()) faults->first_damage = status;
        continue;
      }
      ++records;
      bytes += static_cast<int64_t>(record.size());
      status = inferrer->Add(record);
      if (status.ok() || !faults->first_bad_record.ok()) continue;
      faults->first_bad_record = status.Within(reader.LastPlace(), ": ");
      if (!options.skip_bad_records) return faults->first_bad_record;
    }
  }
  return {};
}

}  // namespace tfext::record
