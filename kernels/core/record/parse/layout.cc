#include "kernels/core/record/parse/layout.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext::record {
namespace {

Status AllocateNumbers(const batch::Shape& shape, batch::BatchSink* sink, char** numbers) {
  void* data = nullptr;
  Status status = sink->Allocate(batch::Type::kInt64, shape, &data);
  *numbers = static_cast<char*>(data);
  return status;
}

Status TooLarge(const std::vector<int64_t>& shape) {
  return InvalidArgument("the batch would have the shape ", ShapeText(shape),
                         " and need over 2 GiB more than its records hold; use smaller batches,"
                         " less padding or ragged output");
}

// Calls visit(rows, length) for each stretch of equally long rows in dimension `level`.
template <typename Visit>
void ForEachStretch(const Column& column, size_t level, const Visit& visit) {
  for (const Column::Cell& cell : column.cells()) {
    if (level == 0) {
      visit(1, column.dims(cell.first_dim)[0]);
      continue;
    }
    const size_t own_level = cell.is_sequence ? level - 1 : level;
    for (size_t i = 0; i < cell.pieces; ++i) {
      const int64_t* const dims = column.dims(column.piece(cell.first_piece + i).first_dim);
      int64_t rows = 1;
      for (size_t outer = 0; outer < own_level; ++outer) rows *= dims[outer];
      visit(rows, dims[own_level]);
    }
  }
}

// Copies a packed array into the corner of one with the sizes `room`, and leaves out what does not
// fit. The dimensions after the first `rank` are the same in both. Returns the end of what it read.
const char* CopyIntoCorner(const char* in, const int64_t* dims, const int64_t* room,
                           const size_t* strides, size_t rank, char* out) {
  const int64_t kept = std::min(dims[0], room[0]);
  if (rank == 1) {
    std::memcpy(out, in, kept * strides[1]);
    return in + dims[0] * strides[1];
  }
  for (int64_t i = 0; i < kept; ++i) {
    in = CopyIntoCorner(in, dims + 1, room + 1, strides + 1, rank - 1, out + i * strides[1]);
  }
  size_t cut = (dims[0] - kept) * strides[rank];
  for (size_t level = 1; level < rank; ++level) cut *= dims[level];
  return in + cut;
}

}  // namespace

ColumnWriter::ColumnWriter(Column* column) : column_(*column) {
  // Values of a fixed shape go straight to their rows, and all else is laid out cell by cell.
  const FieldSpec& spec = column->spec();
  if (!column->FillsRows() || spec.packing == Packing::kPaddedWithShapes) column->SpellOut();
}

Status ColumnWriter::Allocate(bool single, size_t input_bytes, batch::BatchSink* sink) {
  const FieldSpec& spec = column_.spec();
  if (spec.ragged_rank() > 0 && spec.packing == Packing::kRagged) {
    return AllocateRagged(input_bytes, sink);
  }
  return AllocateDense(single, input_bytes, sink);
}

Status ColumnWriter::AllocateValues(const std::vector<int64_t>& shape, size_t input_bytes,
                                    batch::BatchSink* sink) {
  const DType& dtype = *column_.spec().dtype;
  double bytes = dtype.size;
  for (const int64_t size : shape) bytes *= static_cast<double>(std::max<int64_t>(size, 1));
  if (dtype.kind == TypeKind::kString) {
    for (const Column::Cell& cell : column_.cells()) {
      for (size_t i = 0; i < cell.pieces; ++i) {
        bytes += static_cast<double>(column_.piece(cell.first_piece + i).values.string_bytes);
      }
    }
  }
  if (bytes > OutputLimit(input_bytes)) return TooLarge(shape);
  bytes_ = dtype.size;
  for (const int64_t size : shape) bytes_ *= size;
  const batch::Reservation& reservation = column_.reservation();
  if (reservation.data != nullptr && reservation.elements >= batch::CountElements(shape)) {
    values_ = reservation.data;
    return sink->Adopt(reservation, shape);
  }
  void* data = nullptr;
  TFEXT_RETURN_IF_ERROR(sink->Allocate(dtype.type, shape, &data));
  if (dtype.kind == TypeKind::kString) {
    strings_.resize(batch::CountElements(shape));
    string_tensor_ = std::exchange(data, strings_.data());
  }
  values_ = static_cast<char*>(data);
  return {};
}

void ColumnWriter::CopyStrings(const batch::BatchSink& sink) const {
  if (!strings_.empty()) sink.SetStrings(string_tensor_, 0, strings_.data(), strings_.size());
}

Status ColumnWriter::AllocateRagged(size_t input_bytes, batch::BatchSink* sink) {
  const FieldSpec& spec = column_.spec();
  const size_t ragged_rank = spec.ragged_rank();
  // rows_at[level] rows are split at that level, into rows_at[level + 1] items.
  std::vector<int64_t> rows_at(ragged_rank + 1);
  rows_at[0] = static_cast<int64_t>(column_.cells().size());
  for (size_t level = 0; level < ragged_rank; ++level) {
    if (8.0 * static_cast<double>(rows_at[level]) > OutputLimit(input_bytes)) {
      return TooLarge({rows_at[level], kAnySize});
    }
    ForEachStretch(column_, level,
                   [&](int64_t rows, int64_t length) { rows_at[level + 1] += rows * length; });
  }
  std::vector<int64_t> shape = {rows_at.back()};
  shape.insert(shape.end(), spec.shape.data() + ragged_rank, spec.shape.data() + spec.shape.size());
  TFEXT_RETURN_IF_ERROR(AllocateValues(shape, input_bytes, sink));

  for (size_t level = 0; level < ragged_rank; ++level) {
    char* splits = nullptr;
    TFEXT_RETURN_IF_ERROR(AllocateNumbers({rows_at[level] + 1}, sink, &splits));
    int64_t end = 0;
    Store(end, splits);
    ForEachStretch(column_, level, [&](int64_t rows, int64_t length) {
      for (; rows > 0; --rows) Store(end += length, splits += sizeof end);
    });
  }
  size_t offset = 0;
  for (const Column::Cell& cell : column_.cells()) {
    offsets_.push_back(offset);
    for (size_t i = 0; i < cell.pieces; ++i) {
      offset += column_.piece(cell.first_piece + i).values.count * spec.dtype->size;
    }
  }
  return {};
}

Status ColumnWriter::AllocateDense(bool single, size_t input_bytes, batch::BatchSink* sink) {
  const FieldSpec& spec = column_.spec();
  const size_t rank = spec.shape.size();
  padded_ = spec.shape;
  for (size_t i = 0; i < rank; ++i) {
    if (!spec.pad_shape.empty() && spec.pad_shape[i] != kAnySize) {
      padded_[i] = spec.pad_shape[i];
    } else if (spec.shape[i] == kAnySize) {
      int64_t largest = 0;
      for (const Column::Cell& cell : column_.cells()) {
        largest = std::max(largest, column_.dims(cell.first_dim)[i]);
      }
      padded_[i] = largest == 0 ? 0 : ((largest - 1) / spec.pad_multiple + 1) * spec.pad_multiple;
    }
  }
  std::vector<int64_t> batch;
  if (!single) batch.push_back(static_cast<int64_t>(column_.rows()));
  std::vector<int64_t> shape = batch;
  shape.insert(shape.end(), padded_.begin(), padded_.end());
  TFEXT_RETURN_IF_ERROR(AllocateValues(shape, input_bytes, sink));
  strides_.assign(rank + 1, spec.dtype->size);
  for (size_t i = rank; i > 0; --i) strides_[i - 1] = strides_[i] * padded_[i - 1];

  if (spec.packing != Packing::kPaddedWithShapes) return {};
  batch.push_back(static_cast<int64_t>(rank));
  char* shapes = nullptr;
  TFEXT_RETURN_IF_ERROR(AllocateNumbers(batch, sink, &shapes));
  for (const Column::Cell& cell : column_.cells()) {
    for (size_t i = 0; i < rank; ++i, shapes += sizeof(int64_t)) {
      Store(std::min(column_.dims(cell.first_dim)[i], padded_[i]), shapes);
    }
  }
  return {};
}

void ColumnWriter::Write(size_t first_row, size_t end_row) const {
  if (bytes_ == 0) return;
  const DType& dtype = *column_.spec().dtype;
  const size_t spelled_out = std::clamp(column_.cells().size(), first_row, end_row);
  WriteLikePattern(spelled_out, end_row);
  for (size_t row = first_row; row < spelled_out; ++row) {
    const Column::Cell& cell = column_.cells()[row];
    if (!offsets_.empty()) {
      char* out = values_ + offsets_[row];
      for (size_t i = 0; i < cell.pieces; ++i) {
        const Values& values = column_.piece(cell.first_piece + i).values;
        Decode(values, dtype, out);
        out += values.count * dtype.size;
      }
    } else if (cell.is_sequence) {
      char* out = values_ + row * strides_[0];
      const size_t steps = std::min<size_t>(cell.pieces, padded_[0]);
      for (size_t i = 0; i < steps; ++i, out += strides_[1]) {
        WritePadded(column_.piece(cell.first_piece + i), 1, out);
      }
      Pad(out, strides_[0] - steps * strides_[1]);
    } else {
      const Column::Piece& piece = column_.piece(cell.first_piece);
      const std::string_view bytes = piece.values.bytes;
      char* const out = values_ + row * strides_[0];
      if (piece.values.form != Values::Form::kPlain || bytes.size() != strides_[0] ||
          (column_.spec().truncates &&
           !std::equal(padded_.begin(), padded_.end(), column_.dims(piece.first_dim)))) {
        WritePadded(piece, 0, out);
      } else if (bytes.data() != out) {  // Else they were read into their place.
        std::memcpy(out, bytes.data(), bytes.size());
      }
    }
  }
}

void ColumnWriter::WriteLikePattern(size_t first_row, size_t end_row) const {
  if (first_row == end_row) return;
  const EntryPattern& pattern = column_.pattern();
  const size_t size = strides_[0];
  const char* const* from = &column_.like_pattern()[first_row - column_.cells().size()];
  for (char* out = values_ + first_row * size; out != values_ + end_row * size; out += size) {
    if (pattern.form == Values::Form::kPlain) {
      std::memcpy(out, *from++, size);
    } else {
      const Values values{{*from++, pattern.value_bytes()}, pattern.count, 0, pattern.form};
      Decode(values, *column_.spec().dtype, out);
    }
  }
}

void ColumnWriter::WritePadded(const Column::Piece& piece, size_t level, char* out) const {
  const DType& dtype = *column_.spec().dtype;
  const size_t size = piece.values.count * dtype.size;
  const int64_t* const dims = column_.dims(piece.first_dim);
  // Trailing dimensions without padding are copied in one go.
  size_t rank = padded_.size() - level;
  while (rank > 0 && dims[rank - 1] == padded_[level + rank - 1]) --rank;
  if ((rank <= 1 && size <= strides_[level]) || size == 0) {
    Decode(piece.values, dtype, out);
    if (size < strides_[level]) Pad(out + size, strides_[level] - size);
    return;
  }
  const char* packed = piece.values.bytes.data();
  std::string decoded;
  if (piece.values.form != Values::Form::kPlain) {
    decoded.resize(size);
    Decode(piece.values, dtype, decoded.data());
    packed = decoded.data();
  }
  Pad(out, strides_[level]);
  CopyIntoCorner(packed, dims, padded_.data() + level, strides_.data() + level, rank, out);
}

void ColumnWriter::Pad(char* out, size_t size) const {
  const FieldSpec& spec = column_.spec();
  if (spec.pad_value.empty() || size == 0) {
    std::memset(out, 0, size);
    return;
  }
  if (spec.dtype->kind == TypeKind::kString) {
    Store(std::string_view(spec.pad_value), out);
  } else {
    spec.pad_value.copy(out, spec.dtype->size);
  }
  for (size_t done = spec.dtype->size; done < size; done *= 2) {
    std::memcpy(out + done, out, std::min(done, size - done));
  }
}

}  // namespace tfext::record
