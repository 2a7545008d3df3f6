#include "kernels/core/text/rows/batch_writer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tfext::text {
namespace {

// Less than this is copied before another thread has woken.
constexpr size_t kParallelBytes = size_t{512} << 10U;

// The tensors of one output, and the segments' places in them.
class OutputWriter {
 public:
  OutputWriter(const std::vector<Segment>& segments, size_t column, const batch::OutputSpec& spec)
      : segments_(segments),
        column_(column),
        spec_(spec),
        size_(batch::SizeOf(spec.type)),
        width_(spec.shape.empty() ? 1 : spec.shape[0]),
        is_dense_(spec.layout == batch::Layout::kDense ||
                  (spec.layout == batch::Layout::kRaggedPairs && width_ != batch::kAnySize)) {}

  Status Allocate(int64_t rows, const WriteOptions& options, batch::BatchSink* sink) {
    std::vector<int64_t> shape;
    if (!options.single) shape.push_back(rows);
    if (is_dense_) {
      if (!spec_.shape.empty()) shape.push_back(width_);
      if (spec_.layout == batch::Layout::kRaggedPairs) {
        TFEXT_RETURN_IF_ERROR(sink->Allocate(batch::Type::kInt64, shape, &ids_));
      }
      bytes_ = rows * width_ * size_;
      return sink->Allocate(spec_.type, shape, &values_);
    }
    const bool is_matrix =
        spec_.layout == batch::Layout::kSparse || spec_.layout == batch::Layout::kScattered;
    if (is_matrix && width_ == kWidestInBatch) width_ = Widest();
    if (spec_.layout != batch::Layout::kScattered) return AllocateEntries(rows, sink);
    if (rows > 0 && width_ > options.max_dense_bytes / static_cast<int64_t>(size_) / rows) {
      return InvalidArgument("a dense output of ", rows, " x ", width_,
                             " would take more than max_bytes = ", options.max_dense_bytes, "; ",
                             options.dense_remedy);
    }
    shape.push_back(width_);
    bytes_ = rows * width_ * size_;
    return sink->Allocate(spec_.type, shape, &values_);
  }

  size_t bytes() const { return bytes_; }

  // Writes the `index`th segment, whose first row is the batch's `row`.
  void Write(size_t index, int64_t row, const batch::BatchSink& sink) const {
    const Segment& segment = segments_[index];
    const Column& column = segment.block->columns[column_];
    const size_t width = width_;
    if (spec_.type == batch::Type::kString) {
      WriteStrings(column, segment.first * width, segment.rows * width, row * width, sink);
    } else if (is_dense_) {
      if (ids_ != nullptr) {
        std::copy_n(&column.ids[segment.first * width], segment.rows * width,
                    static_cast<int64_t*>(ids_) + row * width);
      }
      CopyValues(column, segment.first * width, segment.rows * width, row * width);
    } else if (spec_.layout == batch::Layout::kScattered) {
      WithValueType(spec_.type, [&](auto zero) {
        WriteDense(segment, column, static_cast<decltype(zero)*>(values_) + row * width);
      });
    } else {
      WriteEntries(segment, column, row, first_entries_[index]);
    }
  }

 private:
  int64_t Widest() const {
    int64_t width = 0;
    for (const Segment& segment : segments_) {
      const Column& column = segment.block->columns[column_];
      for (size_t row = segment.first; row < segment.first + segment.rows; ++row) {
        const int64_t end = column.splits[row + 1];
        if (end > column.splits[row]) width = std::max(width, column.ids[end - 1] + 1);
      }
    }
    return width;
  }

  Status AllocateEntries(int64_t rows, batch::BatchSink* sink) {
    int64_t entries = 0;
    for (const Segment& segment : segments_) {
      const int64_t* const splits = &segment.block->columns[column_].splits[segment.first];
      first_entries_.push_back(entries);
      entries += splits[segment.rows] - splits[0];
    }
    bytes_ = entries * (size_ + sizeof(int64_t));
    const bool sparse = spec_.layout == batch::Layout::kSparse;
    has_coordinates_ = sparse && !sink->wants_row_splits();
    if (has_coordinates_) {
      TFEXT_RETURN_IF_ERROR(sink->Allocate(batch::Type::kInt64, {entries, 2}, &ids_));
    } else if (sparse || spec_.layout == batch::Layout::kRaggedPairs) {
      TFEXT_RETURN_IF_ERROR(sink->Allocate(batch::Type::kInt64, {entries}, &ids_));
    }
    TFEXT_RETURN_IF_ERROR(sink->Allocate(spec_.type, {entries}, &values_));
    void* numbers = nullptr;
    if (!has_coordinates_) {
      TFEXT_RETURN_IF_ERROR(sink->Allocate(batch::Type::kInt64, {rows + 1}, &numbers));
      splits_ = static_cast<int64_t*>(numbers);
      splits_[0] = 0;
    }
    if (sparse) {
      TFEXT_RETURN_IF_ERROR(sink->Allocate(batch::Type::kInt64, {2}, &numbers));
      static_cast<int64_t*>(numbers)[0] = rows;
      static_cast<int64_t*>(numbers)[1] = width_;
    }
    return {};
  }

  void WriteStrings(const Column& column, size_t from, size_t count, size_t to,
                    const batch::BatchSink& sink) const {
    const int64_t* const splits = &column.splits[from];
    std::vector<std::string_view> strings(count);
    for (size_t i = 0; i < count; ++i) {
      strings[i] = std::string_view(column.values.data() + splits[i], splits[i + 1] - splits[i]);
    }
    sink.SetStrings(values_, to, strings.data(), count);
  }

  void CopyValues(const Column& column, size_t from, size_t count, size_t to) const {
    if (count == 0) return;
    std::memcpy(static_cast<char*>(values_) + to * size_, &column.values[from * size_],
                count * size_);
  }

  void WriteEntries(const Segment& segment, const Column& column, int64_t row,
                    int64_t entry) const {
    const int64_t* const splits = &column.splits[segment.first];
    const int64_t* const ids = column.ids.data();
    const int64_t count = splits[segment.rows] - splits[0];
    CopyValues(column, splits[0], count, entry);
    if (has_coordinates_) {
      int64_t* index = static_cast<int64_t*>(ids_) + 2 * entry;
      for (size_t i = 0; i < segment.rows; ++i, ++row) {
        const int64_t* const end = ids + splits[i + 1];
#pragma GCC unroll 4
        for (const int64_t* id = ids + splits[i]; id != end; ++id, index += 2) {
          index[0] = row;
          index[1] = *id;
        }
      }
      return;
    }
    if (ids_ != nullptr) {
      std::copy_n(ids + splits[0], count, static_cast<int64_t*>(ids_) + entry);
    }
    for (size_t i = 1; i <= segment.rows; ++i) splits_[row + i] = entry + splits[i] - splits[0];
  }

  template <typename T>
  void WriteDense(const Segment& segment, const Column& column, T* out) const {
    const T* const values = reinterpret_cast<const T*>(column.values.data());
    const int64_t width = width_;
    if (width == 0) return;
    for (size_t row = segment.first; row < segment.first + segment.rows; ++row, out += width) {
      std::memset(out, 0, width * sizeof(T));
      const int64_t end = column.splits[row + 1];
      for (int64_t i = column.splits[row], previous = -1; i < end; ++i) {
        const int64_t id = column.ids[i];
        // A NaN is never hidden by a repeat, in either order.
        if (id != previous || values[i] > out[id] || std::isnan(values[i])) out[id] = values[i];
        previous = id;
      }
    }
  }

  const std::vector<Segment>& segments_;
  size_t column_;
  const batch::OutputSpec& spec_;
  size_t size_;
  int64_t width_;
  // Pairs are too, if all rows have one length.
  bool is_dense_;
  // Whether a sparse output has a row's number beside each id, and no row splits.
  bool has_coordinates_ = false;
  size_t bytes_ = 0;
  std::vector<int64_t> first_entries_;
  void* values_ = nullptr;
  void* ids_ = nullptr;
  int64_t* splits_ = nullptr;
};

}  // namespace

Status WriteBatch(const std::vector<Segment>& segments,
                  const std::vector<batch::OutputSpec>& outputs, const WriteOptions& options,
                  const Workers& workers, batch::BatchSink* sink) {
  std::vector<int64_t> first_rows;
  first_rows.reserve(segments.size());
  int64_t rows = 0;
  for (const Segment& segment : segments) {
    first_rows.push_back(rows);
    rows += static_cast<int64_t>(segment.rows);
  }
  std::vector<OutputWriter> writers;
  writers.reserve(outputs.size());
  size_t bytes = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    TFEXT_RETURN_IF_ERROR(
        writers.emplace_back(segments, i, outputs[i]).Allocate(rows, options, sink));
    bytes += writers.back().bytes();
  }
  const Workers alone;
  ParallelFor(bytes < kParallelBytes ? alone : workers, segments.size(), [&](size_t index) {
    for (const OutputWriter& writer : writers) writer.Write(index, first_rows[index], *sink);
  });
  return {};
}

}  // namespace tfext::text
