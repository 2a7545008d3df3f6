#include "kernels/core/record/read/record_subset.h"

#include <string>

#include "kernels/core/record/framing/record_reader.h"

namespace tfext::record {

Status KeyDraws::Draw(std::string_view record, double* draw) {
  batch_.Clear();
  TFEXT_RETURN_IF_ERROR(batch_.Add(record).Within("subset_by: "));
  const Column& column = batch_.column(0);
  const DType& dtype = *column.spec().dtype;
  char value[sizeof(std::string_view)] = {};
  Decode(column.piece(0).values, dtype, value);
  if (dtype.kind == TypeKind::kString) {
    *draw = engine::Subset::DrawOfKey(Load<std::string_view>(value));
    return {};
  }
  const auto bits = Load<uint64_t>(value);
  const unsigned unused = 64U - 8U * dtype.size;
  *draw = engine::Subset::DrawOfKey(
      dtype.kind == TypeKind::kSigned
          ? std::to_string(static_cast<int64_t>(bits << unused) / (int64_t{1} << unused))
          : std::to_string(bits));
  return {};
}

Status RecordSubset::Load(const io::Progress& progress) {
  const std::lock_guard lock(mutex_);
  if (loaded_) return {};
  members_.clear();
  for (size_t file = 0; file < files_.paths.size(); ++file) {
    TFEXT_RETURN_IF_ERROR(key_.empty() ? AddByPlace(file, progress) : AddByKey(file, progress));
  }
  loaded_ = true;
  return {};
}

Status RecordSubset::AddByPlace(size_t file, const io::Progress& progress) {
  int64_t count = files_.counts[file];
  if (count == kUnknownCount) {
    TFEXT_RETURN_IF_ERROR(table_.Load(progress));
    count = table_.CountOf(file);
  }
  const uint64_t file_key = engine::Subset::FileKey(files_.paths[file]);
  for (int64_t record = 0; record < count; ++record) {
    if (range_.Holds(engine::Subset::DrawOfRow(file_key, record))) {
      members_.push_back({{file, record}, false});
    }
  }
  return {};
}

Status RecordSubset::AddByKey(size_t file, const io::Progress& progress) {
  RecordReader reader;
  Status fault =
      files_.ExplainUnopened(file, reader.Open(*files_.files, files_.paths[file], progress));
  if (!fault.ok() && fault.code() != Code::kDataLoss) return fault;
  KeyDraws draws(&key_);
  std::string_view record;
  const bool is_open = fault.ok();
  for (Step step; is_open && (step = reader.Next(&record, &fault)) != Step::kEnd;) {
    if (step == Step::kFault && fault.code() != Code::kDataLoss) return fault;
    double draw = 0;
    const bool is_faulty = step == Step::kFault || !draws.Draw(record, &draw).ok();
    if (is_faulty || range_.Holds(draw))
      members_.push_back({{file, reader.count() - 1}, is_faulty});
  }
  for (int64_t lost = reader.count(); lost < files_.counts[file]; ++lost) {
    members_.push_back({{file, lost}, true});
  }
  return {};
}

}  // namespace tfext::record
