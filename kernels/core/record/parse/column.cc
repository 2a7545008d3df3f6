#include "kernels/core/record/parse/column.h"

#include <algorithm>

namespace tfext::record {

Status Column::Add(const Feature& feature, const std::optional<std::string_view>& feature_list,
                   size_t record_size) {
  SpellOut();
  Cell cell{pieces_.size(), 1, dims_.size(), false};
  if (feature.kind != ListKind::kNone) {
    TFEXT_RETURN_IF_ERROR(AddFeature(feature, 0));
  } else if (feature_list) {
    TFEXT_RETURN_IF_ERROR(AddSequence(*feature_list, &cell));
  } else if (!spec_.default_value.empty()) {
    TFEXT_RETURN_IF_ERROR(AddTensor(spec_.default_value, 0));
  } else {
    TFEXT_RETURN_IF_ERROR(AddEmpty(0));
  }
  TFEXT_RETURN_IF_ERROR(CheckSize(cell, record_size));
  cells_.push_back(cell);
  return {};
}

void Column::SpellOut() {
  for (const char* const values : like_pattern_) {
    // Filled in place: copying a struct that was just written stalls the processor.
    Cell& cell = cells_.emplace_back();
    cell.first_piece = pieces_.size();
    cell.pieces = 1;
    Piece& piece = pieces_.emplace_back();
    cell.first_dim = piece.first_dim = dims_.size();
    piece.values.bytes = {values, pattern_.value_bytes()};
    piece.values.count = pattern_.count;
    piece.values.form = pattern_.form;
    for (const int64_t size : pattern_.dims) dims_.push_back(size);
  }
  like_pattern_.clear();
}

void Column::LearnPattern(std::string_view entry) {
  const Piece& piece = pieces_.back();
  const Values& values = piece.values;
  // Not every byte is a valid bool.
  const bool plain = values.form == Values::Form::kPlain && spec_.dtype->kind != TypeKind::kBool;
  if (!(plain || values.form == Values::Form::kVarints) || values.bytes.empty() ||
      values.bytes.data() + values.bytes.size() != entry.data() + entry.size()) {
    return;
  }
  pattern_.head = entry.substr(0, entry.size() - values.bytes.size());
  pattern_.size = entry.size();
  pattern_.form = values.form;
  pattern_.count = values.count;
  pattern_.dims.assign(dims(piece.first_dim), dims(dims_.size()));
}

bool Column::FillsRows() const {
  if (spec_.ragged_rank() > 0) return false;
  for (size_t i = 0; i < spec_.pad_shape.size(); ++i) {
    if (spec_.pad_shape[i] != kAnySize && spec_.pad_shape[i] != spec_.shape[i]) return false;
  }
  return true;
}

const batch::Reservation* Column::ReserveOutput(size_t rows, batch::BatchSink* sink) {
  if (pattern_.head.empty() || pattern_.form != Values::Form::kPlain || !FillsRows())
    return nullptr;
  const auto elements = static_cast<int64_t>(rows * pattern_.count);
  if (reservation_.data == nullptr) reservation_ = sink->Reserve(spec_.dtype->type, elements);
  return reservation_.data != nullptr && reservation_.elements >= elements ? &reservation_
                                                                           : nullptr;
}

void Column::NoteLanded(const char* gap) {
  SpellOut();
  if (cells_.back().is_sequence) return;
  std::string_view& bytes = pieces_.back().values.bytes;
  if (bytes.data() != gap) return;
  bytes = {reservation_.data + (cells_.size() - 1) * bytes.size(), bytes.size()};
}

void Column::Clear() {
  Truncate(0);
  reservation_ = {};
}

void Column::Truncate(size_t rows) {
  cells_.resize(std::min(rows, cells_.size()));
  like_pattern_.resize(std::min(rows - cells_.size(), like_pattern_.size()));
  pieces_.resize(cells_.empty() ? 0 : cells_.back().first_piece + cells_.back().pieces);
  // A cell's own shape is the last that it adds.
  dims_.resize(cells_.empty() ? 0 : cells_.back().first_dim + spec_.shape.size());
}

std::string Column::Expected(size_t level) const {
  return Cat("expected ", spec_.dtype->name, " ",
             ShapeText(spec_.shape.data() + level, spec_.shape.size() - level));
}

Status Column::AddFeature(const Feature& feature, size_t level) {
  const DType& dtype = *spec_.dtype;
  Values values;
  std::string_view bytes;
  TFEXT_RETURN_IF_ERROR(ScanList(feature, &values, &bytes));
  Encoding encoding = spec_.encoding;
  if (encoding == Encoding::kAuto) {
    const bool tensor = feature.kind == ListKind::kBytes && dtype.kind != TypeKind::kString;
    encoding = tensor ? Encoding::kTensor : Encoding::kList;
  }
  if (encoding == Encoding::kList) {
    TFEXT_RETURN_IF_ERROR(CheckListKind(feature.kind, level));
    TFEXT_RETURN_IF_ERROR(CheckListCast(dtype, &values));
    return AddFlat(values, level);
  }
  if (feature.kind != ListKind::kBytes || values.count != 1) {
    return InvalidArgument(Expected(level), " as one ", EncodingName(encoding), " value, found ",
                           ListName(feature.kind), " of ", values.count);
  }
  if (encoding == Encoding::kTensor) return AddTensor(bytes, level);
  TFEXT_RETURN_IF_ERROR(ScanRaw(bytes, dtype, &values));
  return AddFlat(values, level);
}

Status Column::CheckListKind(ListKind kind, size_t level) const {
  const TypeKind wanted = spec_.dtype->kind;
  if ((kind == ListKind::kBytes) != (wanted == TypeKind::kString) || wanted == TypeKind::kComplex) {
    return InvalidArgument(Expected(level), ", found ", ListName(kind));
  }
  // Integers where floats are expected, or the reverse, usually mean a mistaken schema.
  const bool crosses = (kind == ListKind::kFloat) != (wanted == TypeKind::kFloat);
  if (!crosses || spec_.encoding == Encoding::kList) return {};
  return InvalidArgument(Expected(level), ", found ", ListName(kind),
                         " (a Field with encoding=\"list\" converts it)");
}

Status Column::AddTensor(std::string_view proto, size_t level) {
  Piece piece{{}, dims_.size()};
  const DType* dtype = nullptr;
  TFEXT_RETURN_IF_ERROR(ScanTensor(proto, &dtype, &dims_, &piece.values));
  const int64_t* const found = dims(piece.first_dim);
  const size_t rank = dims_.size() - piece.first_dim;
  const auto fits = [](int64_t size, int64_t wanted) {
    return wanted == kAnySize || wanted == size;
  };
  if (dtype != spec_.dtype || rank + level != spec_.shape.size() ||
      !std::equal(found, found + rank, spec_.shape.data() + level, fits)) {
    return InvalidArgument(Expected(level), ", found ", dtype->name, " ", ShapeText(found, rank));
  }
  pieces_.push_back(piece);
  return {};
}

Status Column::AddFlat(const Values& values, size_t level) {
  int64_t fixed = 1;
  int unknowns = 0;
  for (size_t i = level; i < spec_.shape.size(); ++i) {
    if (spec_.shape[i] == kAnySize) {
      ++unknowns;
    } else if (__builtin_mul_overflow(fixed, spec_.shape[i], &fixed)) {
      return InvalidArgument("the field's shape overflows");
    }
  }
  const int64_t size = fixed == 0 ? 0 : values.count / fixed;
  if (values.count != (unknowns == 0 ? fixed : size * fixed)) {
    return InvalidArgument(Expected(level), ", found ", values.count, " values");
  }
  if (unknowns > 1 && values.count > 0) {
    return InvalidArgument(Expected(level), ", found ", values.count,
                           " values without a shape, which settle only one None");
  }
  pieces_.push_back({values, dims_.size()});
  for (size_t i = level; i < spec_.shape.size(); ++i) {
    dims_.push_back(spec_.shape[i] == kAnySize ? size : spec_.shape[i]);
  }
  return {};
}

Status Column::AddEmpty(size_t level) {
  if (spec_.ragged_rank() > level) return AddFlat({}, level);
  return InvalidArgument(Expected(level), ", found nothing: ",
                         level == 0 ? "the key is missing, and has no default" : "it has no kind");
}

Status Column::AddSequence(std::string_view feature_list, Cell* cell) {
  const size_t rank = spec_.shape.size();
  if (rank == 0) return InvalidArgument(Expected(0), ", found a sequence");
  Status status;
  const bool valid = ForEachMessage(feature_list, 1, [&](std::string_view message) {
    Feature step;
    if (!ParseFeature(message, &step)) return false;
    status = step.kind == ListKind::kNone ? AddEmpty(1) : AddFeature(step, 1);
    return status.ok();
  });
  cell->is_sequence = true;
  cell->pieces = pieces_.size() - cell->first_piece;
  if (!status.ok()) return status.Within("step ", cell->pieces, ": ");
  if (!valid) return NotAnExample();
  const auto steps = static_cast<int64_t>(cell->pieces);
  if (spec_.shape[0] != kAnySize && spec_.shape[0] != steps) {
    return InvalidArgument(Expected(0), ", found ", steps, " steps");
  }
  cell->first_dim = dims_.size();
  dims_.push_back(steps);
  for (size_t level = 1; level < rank; ++level) {
    int64_t largest = std::max<int64_t>(spec_.shape[level], 0);
    for (size_t i = cell->first_piece; i < pieces_.size(); ++i) {
      const int64_t size = dims(pieces_[i].first_dim)[level - 1];
      if (spec_.packing == Packing::kExact && i > cell->first_piece && size != largest) {
        return InvalidArgument("its steps differ in shape; a Field with sequence=True reads them");
      }
      largest = std::max(largest, size);
    }
    dims_.push_back(largest);
  }
  return {};
}

Status Column::CheckSize(const Cell& cell, size_t record_size) const {
  const size_t rank = spec_.shape.size();
  const int64_t* const shape = dims(cell.first_dim);
  for (size_t i = 0; i < spec_.pad_shape.size() && !spec_.truncates; ++i) {
    if (spec_.pad_shape[i] != kAnySize && shape[i] > spec_.pad_shape[i]) {
      return InvalidArgument("expected at most the padded shape ", ShapeText(spec_.pad_shape),
                             ", found ", ShapeText(shape, rank));
    }
  }
  double bytes = 0;
  for (size_t i = cell.first_piece; i < pieces_.size(); ++i) {
    // An empty dimension counts as 1: the others still cost row splits or padding.
    double elements = 1;
    for (size_t level = 0; level + (cell.is_sequence ? 1 : 0) < rank; ++level) {
      elements *= static_cast<double>(std::max<int64_t>(dims(pieces_[i].first_dim)[level], 1));
    }
    bytes += elements * spec_.dtype->size + static_cast<double>(pieces_[i].values.string_bytes);
  }
  if (bytes <= OutputLimit(record_size)) return {};
  return InvalidArgument("its shape ", ShapeText(shape, rank), " needs over 2 GiB more than the ",
                         record_size, " bytes of the record hold");
}

}  // namespace tfext::record
