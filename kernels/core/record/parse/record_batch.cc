#include "kernels/core/record/parse/record_batch.h"

#include <algorithm>
#include <utility>

namespace tfext::record {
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
  only_column_of_slot_.assign(found_.size(), kNone);
  std::vector<size_t> readers(found_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    const size_t slot = slot_of_column_[i];
    const bool only = ++readers[slot] == 1 && (*schema)[i].section != Section::kFeatureLists;
    only_column_of_slot_[slot] = only ? i : kNone;
  }
}

size_t RecordBatch::SlotOf(std::string_view key) const {
  const auto slot = slot_of_key_.find(key);
  return slot == slot_of_key_.end() ? kNone : slot->second;
}

bool RecordBatch::FitsPattern(size_t slot, std::string_view entry) const {
  return slot != kNone && only_column_of_slot_[slot] != kNone &&
         columns_[only_column_of_slot_[slot]].pattern().Fits(entry);
}

bool RecordBatch::FindFeatures(std::string_view record, OtherKeys* others) {
  size_t entries = 0;
  const bool valid = ForEachRawEntry(record, Section::kFeatures, [&](std::string_view entry) {
    if (entries == usual_slots_.size()) usual_slots_.push_back(kNone);
    size_t& slot = usual_slots_[entries++];
    bool fits = FitsPattern(slot, entry);
    std::string_view value;
    if (!fits) {
      std::string_view key;
      if (!ParseEntry(entry, &key, &value)) return false;
      const size_t usual = std::exchange(slot, SlotOf(key));
      has_new_order_ |= slot != usual;
      if (slot == kNone) {
        if (refuse_other_keys_) (*others)[{key, Section::kFeatures}] = value;
        return true;
      }
      fits = slot != usual && FitsPattern(slot, entry);
    }
    Found& found = found_[slot];
    found.entry = entry;
    found.fits_pattern = fits;
    found.message = value;
    return true;
  });
  return valid && std::all_of(found_.begin(), found_.end(), [](Found& found) {
           return found.fits_pattern || ParseFeature(found.message, &found.feature);
         });
}

bool RecordBatch::FindFeatureLists(std::string_view record, OtherKeys* others) {
  return ForEachEntry(record, Section::kFeatureLists,
                      [&](std::string_view key, std::string_view value) {
                        if (const size_t slot = SlotOf(key); slot != kNone) {
                          found_[slot].feature_list = value;
                        } else if (refuse_other_keys_) {
                          (*others)[{key, Section::kFeatureLists}] = value;
                        }
                      });
}

Status RecordBatch::FindKeys(std::string_view record) {
  for (Found& found : found_) {
    found.fits_pattern = false;
    found.message = {};
    found.feature_list.reset();
  }
  OtherKeys others;
  if (!FindFeatures(record, &others)) return NotAnExample();
  // To an Example, the feature lists are an unknown field. We look only if something may be there.
  bool look_further = refuse_other_keys_;
  for (size_t i = 0; i < columns_.size() && !look_further; ++i) {
    const std::optional<Section>& section = columns_[i].spec().section;
    const Found& found = found_[slot_of_column_[i]];
    look_further = section ? section == Section::kFeatureLists
                           : !found.fits_pattern && found.feature.kind == ListKind::kNone;
  }
  if (look_further && !FindFeatureLists(record, &others)) return NotAnExample();
  for (const auto& [place, value] : others) {
    if (!HasKind(value, place.second)) continue;
    return InvalidArgument("key ", Quoted(place.first), ": it is not in the schema");
  }
  return {};
}

void RecordBatch::ListUsualColumns() {
  usual_columns_.clear();
  std::vector<bool> is_listed(columns_.size());
  for (const size_t slot : usual_slots_) {
    const size_t column = slot == kNone ? kNone : only_column_of_slot_[slot];
    if (column == kNone || is_listed[column]) break;
    is_listed[column] = true;
    usual_columns_.push_back(&columns_[column]);
  }
  if (usual_columns_.size() != columns_.size()) usual_columns_.clear();
}

bool RecordBatch::AddIfUsual(std::string_view record) {
  // Takes the head of a field 1, and returns its size.
  const auto enter = [&record]() -> uint64_t {
    uint64_t size = 0;
    if (record.empty() || record[0] != '\x0a') return UINT64_MAX;
    record.remove_prefix(1);
    return TakeVarint(&record, &size) ? size : UINT64_MAX;
  };
  if (usual_columns_.empty()) return false;
  if (const uint64_t size = enter(); size != record.size()) return false;
  size_t added = 0;
  for (Column* const column : usual_columns_) {
    const uint64_t size = enter();
    if (size > record.size() || !column->pattern().Fits({record.data(), size})) break;
    column->AddLikePattern(record.data());
    record.remove_prefix(size);
    ++added;
  }
  if (added == usual_columns_.size() && record.empty()) return true;
  for (size_t i = 0; i < added; ++i) usual_columns_[i]->Truncate(rows_);
  return false;
}

Status RecordBatch::Add(std::string_view record) {
  if (!AddIfUsual(record)) TFEXT_RETURN_IF_ERROR(AddAny(record));
  if (lists_records_) records_.push_back(record);
  ++rows_;
  input_bytes_ += record.size();
  return {};
}

Status RecordBatch::AddAny(std::string_view record) {
  TFEXT_RETURN_IF_ERROR(FindKeys(record));
  for (size_t i = 0; i < columns_.size(); ++i) {
    const FieldSpec& spec = columns_[i].spec();
    const Found& found = found_[slot_of_column_[i]];
    if (found.fits_pattern) {
      columns_[i].AddLikePattern(found.entry.data());
      continue;
    }
    const Status status = columns_[i].Add(
        spec.section == Section::kFeatureLists ? Feature() : found.feature,
        spec.section == Section::kFeatures ? std::nullopt : found.feature_list, record.size());
    if (!status.ok()) {
      for (Column& column : columns_) column.Truncate(rows_);
      return status.Within("key ", Quoted(spec.key), ": ");
    }
    if (found.feature.kind != ListKind::kNone && only_column_of_slot_[slot_of_column_[i]] == i) {
      columns_[i].LearnPattern(found.entry);
    }
  }
  if (std::exchange(has_new_order_, false)) ListUsualColumns();
  return {};
}

std::vector<Landing> RecordBatch::PrepareLandings(size_t rows, batch::BatchSink* sink) {
  // A batch size may be far above the number of records, and must then cost no memory.
  constexpr size_t kLargestReservation = size_t{256} << 20U;
  std::vector<Landing> landings;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const EntryPattern& pattern = columns_[i].pattern();
    const size_t row_bytes = pattern.value_bytes();
    if (row_bytes < Landing::kSmallest || row_bytes > kLargestReservation / rows) continue;
    if (const batch::Reservation* reservation = columns_[i].ReserveOutput(rows, sink)) {
      landings.push_back({i, &pattern, reservation->data});
    }
  }
  return landings;
}

Status RecordBatch::Write(bool single, const Workers& workers, batch::BatchSink* sink) {
  std::vector<ColumnWriter> writers;
  writers.reserve(columns_.size());
  size_t bytes = 0;
  for (Column& column : columns_) {
    const Status status = writers.emplace_back(&column).Allocate(single, input_bytes_, sink);
    if (!status.ok()) return status.Within("key ", Quoted(column.spec().key), ": ");
    // What has a reservation is mostly in place already.
    if (column.reservation().data == nullptr) bytes += writers.back().bytes();
  }
  // Less than this is copied sooner than a thread wakes.
  constexpr size_t kTaskBytes = size_t{512} << 10U;
  const size_t tasks = std::min(rows_, bytes / kTaskBytes + 1);
  ParallelFor(workers, tasks, [&](size_t task) {
    for (const ColumnWriter& writer : writers) {
      writer.Write(rows_ * task / tasks, rows_ * (task + 1) / tasks);
    }
  });
  for (const ColumnWriter& writer : writers) writer.CopyStrings(*sink);
  return {};
}

void RecordBatch::Clear() {
  for (Column& column : columns_) column.Clear();
  records_.clear();
  rows_ = 0;
  input_bytes_ = 0;
}

}  // namespace tfext::record
