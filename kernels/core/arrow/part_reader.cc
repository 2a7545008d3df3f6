#include "kernels/core/arrow/part_reader.h"

#include <algorithm>
#include <utility>

#include "kernels/core/arrow/converter.h"

namespace tfext::arrow {
namespace {

// Small enough to stay in a core's cache while its columns are filled one after another.
constexpr size_t kChunkBytes = size_t{256} << 10U;
constexpr int64_t kBatchBytes = int64_t{64} << 20U;
// Most groups end soon.
constexpr int64_t kBeyondBytes = int64_t{64} << 10U;

class PartReader final : public engine::BlockReader {
 public:
  PartReader(const engine::SourceContext& context, const Specs& specs,
             const text::TextBlockOptions& options, const engine::FileBlock& block,
             FindTable find_table)
      : context_(context),
        specs_(specs),
        options_(options),
        path_((*context.paths)[block.file]),
        find_table_(std::move(find_table)),
        part_(block.begin) {}

  bool Read(engine::RowChunks* chunks) override {
    // Each open part of a shuffle holds a batch.
    const engine::BlockOptions& order = options_.order;
    const int64_t batch_bytes =
        order.shuffle ? std::min(order.shuffle_bytes / 16, kBatchBytes) : kBatchBytes;
    return ReadRows(order.step_bytes(), batch_bytes, chunks);
  }

  bool ReadBeyond(engine::RowChunks* chunks) override {
    if (table_ == nullptr || (batches_ == nullptr && ++part_ >= table_->parts.size())) return false;
    ReadRows(kBeyondBytes, kBeyondBytes, chunks);
    return true;
  }

 private:
  Status Open(int64_t batch_bytes) {
    if (table_ == nullptr) TFEXT_RETURN_IF_ERROR(find_table_(&table_));
    if (part_ >= table_->parts.size()) {
      // A file without rows is a block too.
      return part_ == 0 ? Status() : DataLoss("the file has changed while it was being read");
    }
    row_ = 0;
    for (size_t i = 0; i < part_; ++i) row_ += table_->parts[i].rows;
    const int64_t rows = table_->parts[part_].rows;
    end_row_ = rows > 0 ? row_ + rows : INT64_MAX;
    return table_->Read(part_, batch_bytes, &batches_);
  }

  // Leaves no batch at the end of the part.
  Status NextBatch(int64_t batch_bytes) {
    converter_.reset();
    batch_.reset();
    if (batches_ == nullptr) TFEXT_RETURN_IF_ERROR(Open(batch_bytes));
    if (batches_ == nullptr) return {};
    Status status = batches_->Next(&batch_);
    if (status.code() == Code::kDataLoss) {
      return status.Within("cannot read row ", row_, " or beyond",
                           end_row_ != INT64_MAX ? Cat(", up to row ", end_row_ - 1) : "", ": ");
    }
    if (!status.ok() || batch_ == nullptr) return status;
    next_ = 0;
    converter_ = std::make_unique<Converter>(specs_, *batch_);
    return converter_->Prepare(context_.workers);
  }

  bool ReadRows(size_t bytes, int64_t batch_bytes, engine::RowChunks* chunks) {
    Status status;
    if (batch_ == nullptr || next_ == batch_->array->length) status = NextBatch(batch_bytes);
    if (status.ok() && batch_ != nullptr) Convert(bytes, chunks);
    if (!status.ok())
      chunks->push_back(text::ParsedChunk::OfFault(status.Within(path_, ": "), path_));
    if (status.ok() && batch_ != nullptr && row_ < end_row_) return true;
    converter_.reset();
    batch_.reset();
    batches_.reset();
    return false;
  }

  void Convert(size_t bytes, engine::RowChunks* chunks) {
    const int64_t length = batch_->array->length;
    size_t row_bytes = 0;
    for (const Specs::Spec& spec : specs_.all()) {
      row_bytes += WidthOf(spec.lengths) * batch::SizeOf(spec.column->output.type);
    }
    row_bytes = std::max<size_t>(row_bytes, batch_->bytes / std::max<int64_t>(length, 1));
    const size_t rows = std::min<size_t>(bytes / row_bytes + 1, length - next_);
    const size_t chunk_rows = kChunkBytes / row_bytes + 1;
    const size_t first_chunk = chunks->size();
    chunks->resize(first_chunk + (rows + chunk_rows - 1) / chunk_rows);
    ParallelFor(context_.workers, chunks->size() - first_chunk, [&](size_t i) {
      const auto skipped = static_cast<int64_t>(i * chunk_rows);
      const size_t count = std::min(chunk_rows, rows - i * chunk_rows);
      const struct {
        uint64_t Place(size_t row) const { return first + row; }
        std::string Name(size_t row) const { return Cat(": row ", first + row, ", "); }
        int64_t first;
      } origin = {row_ + skipped};
      auto chunk = std::make_shared<text::ParsedChunk>();
      chunk->block = converter_->Convert(next_ + skipped, count);
      chunk->Complete(count, path_, options_.keys, context_.subset, origin);
      (*chunks)[first_chunk + i] = std::move(chunk);
    });
    next_ += static_cast<int64_t>(rows);
    row_ += static_cast<int64_t>(rows);
  }

  const engine::SourceContext& context_;
  const Specs& specs_;
  const text::TextBlockOptions& options_;
  const std::string& path_;
  const FindTable find_table_;

  std::shared_ptr<Table> table_;
  size_t part_;
  // In the table: the next row, and the one behind the part.
  int64_t row_ = 0;
  int64_t end_row_ = 0;
  std::unique_ptr<Batches> batches_;
  std::unique_ptr<Batch> batch_;
  std::unique_ptr<Converter> converter_;
  // In the batch.
  int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<engine::BlockReader> NewPartReader(const engine::SourceContext& context,
                                                   const Specs& specs,
                                                   const text::TextBlockOptions& options,
                                                   const engine::FileBlock& block,
                                                   FindTable find_table) {
  return std::make_unique<PartReader>(context, specs, options, block, std::move(find_table));
}

}  // namespace tfext::arrow
