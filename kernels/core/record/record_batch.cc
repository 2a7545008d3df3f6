#include "kernels/core/record/record_batch.h"

#include <algorithm>
#include <map>
#include <utility>

namespace tfext {
namespace {

// Whether a Feature, or any step of a FeatureList, holds a list. What does not has nothing to lose.
bool HasKind(std::string_view value, Section section) {
  const auto lacks_kind = [](std::string_view message) {
    Feature feature;
    return ParseFeature(message, &feature) && feature.kind == ListKind::kNone;
  };
  return !(section == Section::kFeatures ? lacks_kind(value)
                                         : ForEachMessage(value, 1, lacks_kind));
}

}  // namespace

RecordBatch::RecordBatch(const Schema* schema, bool refuse_other_keys)
    : refuse_other_keys_(refuse_other_keys) {
  for (const FieldSpec& field : *schema) {
    columns_.emplace_back(&field);
    slot_of_column_.push_back(slot_of_key_.emplace(field.key, slot_of_key_.size()).first->second);
  }
  found_.resize(slot_of_key_.size());
}

Status RecordBatch::FindKeys(std::string_view record) {
  std::fill(found_.begin(), found_.end(), Found());
  std::map<std::pair<std::string_view, Section>, std::string_view> others;
  const auto walk = [&](Section section) {
    return ForEachEntry(record, section, [&](std::string_view key, std::string_view value) {
      const auto slot = slot_of_key_.find(key);
      if (slot == slot_of_key_.end()) {
        if (refuse_other_keys_) others[{key, section}] = value;
      } else if (section == Section::kFeatures) {
        found_[slot->second].message = value;
      } else {
        found_[slot->second].feature_list = value;
      }
    });
  };
  if (!walk(Section::kFeatures)) return NotAnExample();
  for (Found& found : found_) {
    if (!ParseFeature(found.message, &found.feature)) return NotAnExample();
  }
  // To an Example, the feature lists are an unknown field. We look only if something may be there.
  bool look_further = refuse_other_keys_;
  for (size_t i = 0; i < columns_.size() && !look_further; ++i) {
    const std::optional<Section>& section = columns_[i].spec().section;
    look_further = section ? section == Section::kFeatureLists
                           : found_[slot_of_column_[i]].feature.kind == ListKind::kNone;
  }
  if (look_further && !walk(Section::kFeatureLists)) return NotAnExample();
  for (const auto& [place, value] : others) {
    if (!HasKind(value, place.second)) continue;
    return InvalidArgument("key ", Quoted(place.first), ": it is not in the schema");
  }
  return {};
}

Status RecordBatch::Add(std::string_view record) {
  TFEXT_RETURN_IF_ERROR(FindKeys(record));
  for (size_t i = 0; i < columns_.size(); ++i) {
    const FieldSpec& spec = columns_[i].spec();
    const Found& found = found_[slot_of_column_[i]];
    const Status status = columns_[i].Add(
        spec.section == Section::kFeatureLists ? Feature() : found.feature,
        spec.section == Section::kFeatures ? std::nullopt : found.feature_list, record.size());
    if (!status.ok()) {
      for (Column& column : columns_) column.Truncate(rows_);
      return status.Within("key ", Quoted(spec.key), ": ");
    }
  }
  ++rows_;
  input_bytes_ += record.size();
  return {};
}

Status RecordBatch::Write(bool single, const Workers& workers, Outputs* outputs) const {
  std::vector<ColumnWriter> writers;
  writers.reserve(columns_.size());
  size_t bytes = 0;
  for (const Column& column : columns_) {
    const Status status = writers.emplace_back(&column).Allocate(single, input_bytes_, outputs);
    if (!status.ok()) return status.Within("key ", Quoted(column.spec().key), ": ");
    bytes += writers.back().bytes();
  }
  // Less than this is copied sooner than a thread wakes.
  constexpr size_t kTaskBytes = size_t{512} << 10U;
  const size_t tasks = std::min(rows_, bytes / kTaskBytes + 1);
  ParallelFor(workers, tasks, [&](size_t task) {
    for (const ColumnWriter& writer : writers) {
      writer.Write(rows_ * task / tasks, rows_ * (task + 1) / tasks);
    }
  });
  return {};
}

void RecordBatch::Clear() {
  for (Column& column : columns_) column.Truncate(0);
  rows_ = 0;
  input_bytes_ = 0;
}

}  // namespace tfext
