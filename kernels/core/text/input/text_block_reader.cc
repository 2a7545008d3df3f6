#include "kernels/core/text/input/text_block_reader.h"

#include <algorithm>
#include <optional>

namespace tfext::text {
namespace {

constexpr size_t kMaxThreads = 8;
constexpr size_t kIdleHeads = 32;
// What a row costs by itself, in bytes of text.
constexpr size_t kRowOverhead = 16;

// Some text, and the place in it.
struct Text {
  explicit Text(const TextSourceOptions& options)
      : cutter(&input, options.max_row_bytes, options.vectors) {}

  TextInput input;
  RowCutter cutter;
  // Where it starts in the file, if it is a byte range.
  std::optional<uint64_t> start;
  std::optional<int64_t> lines_before;
  bool ended = false;
};

// Rows that have been cut and are being parsed.
struct CutRows {
  struct Row {
    uint64_t offset;
    int64_t line;
  };

  std::vector<Row> rows;
  int64_t first = 0;
  bool ends_too_long = false;
  std::shared_ptr<ParsedChunk> chunk = std::make_shared<ParsedChunk>();
};

class TextBlockReader final : public engine::BlockReader {
 public:
  TextBlockReader(TextReaders* shared, const engine::FileBlock& block)
      : shared_(*shared), block_(block), path_((*shared->context.paths)[block.file]) {}

  ~TextBlockReader() override {
    if (head_ == nullptr || head_->file == nullptr) return;
    const std::lock_guard lock(shared_.mutex);
    shared_.idle_heads.push_back(std::move(head_));
    if (shared_.idle_heads.size() > kIdleHeads) shared_.idle_heads.pop_front();
  }

  bool Read(engine::RowChunks* chunks) override {
    const bool whole = block_.end == kWholeFile;
    Status status = text_ != nullptr ? Status() : whole ? OpenWhole() : OpenRange();
    if (!status.ok()) return Fail(std::move(status), chunks);
    // A range is meant to be one step, though its last row reaches further.
    if (ReadRows(shared_.blocks.order.step_bytes() * (whole ? 1 : 2), chunks)) return true;
    if (whole && text_->input.status().ok() && shared_.blocks.row_keys != nullptr) {
      status = shared_.blocks.row_keys->CheckCount(block_.file, rows_).Within(path_, ": ");
    }
    text_.reset();
    return status.ok() ? false : Fail(std::move(status), chunks);
  }

  bool ReadBeyond(engine::RowChunks* chunks) override {
    if (!range_end_) return false;
    Status status = text_ != nullptr ? Status() : OpenSlice(*range_end_, head_->file->size());
    if (!status.ok()) return Fail(std::move(status), chunks);
    // Most groups end soon.
    beyond_bytes_ = std::min(2 * beyond_bytes_, shared_.text.block_bytes);
    return ReadRows(beyond_bytes_, chunks);
  }

 private:
  bool Fail(Status status, engine::RowChunks* chunks) {
    range_end_.reset();
    chunks->push_back(ParsedChunk::OfFault(std::move(status), path_));
    return false;
  }

  Status ReadHead(const io::FileSystem& files, const std::string& name) {
    text_ = std::make_unique<Text>(shared_.text);
    head_ = std::make_unique<TextHead>();
    head_->index = block_.file;
    head_->format = shared_.new_format();
    head_->lanes.resize(kMaxThreads);
    TextInput& input = text_->input;
    TFEXT_RETURN_IF_ERROR(input.Open(files, name, shared_.text.encoding, shared_.context.progress));
    Status status = head_->format->ReadHead(&text_->cutter).Within(path_, ": ");
    // Damage may be why the head makes no sense.
    if (!status.ok() && !input.status().ok()) return ReadingFault();
    if (input.status().ok() && !head_->format->notice.empty()) PassNoticeOn();
    head_->format->notice.clear();
    return status;
  }

  Status OpenWhole() { return ReadHead(*shared_.context.files, path_); }

  Status FindHead() {
    {
      const std::lock_guard lock(shared_.mutex);
      auto& idle = shared_.idle_heads;
      const auto found = std::find_if(idle.begin(), idle.end(), [this](const auto& head) {
        return head->index == block_.file;
      });
      if (found != idle.end()) {
        head_ = std::move(*found);
        idle.erase(found);
        return {};
      }
    }
    std::unique_ptr<io::File> file;
    TFEXT_RETURN_IF_ERROR(shared_.context.files->Open(path_, &file));
    if (io::IsUrl(path_)) file = shared_.remote_fronts.Share(block_.file, std::move(file));
    // Under its own name, a remote file would be read in far larger pieces.
    Status status = ReadHead(*TextRange(file.get()).AsFiles(0, file->size()), "");
    if (status.ok()) {
      head_->dialect = text_->cutter.dialect();
      head_->first_row = text_->input.stream().offset();
      head_->mark_size = head_->first_row - text_->input.offset();
      constexpr size_t kSampleBytes = size_t{64} << 10U;
      for (RowCutter::Row row; row.next < kSampleBytes && text_->cutter.Find(&row);) {
        if (row.has_quoted_cell) head_->reach = TextRange::kLongReach;
      }
    }
    text_.reset();
    if (status.ok()) head_->file = std::move(file);
    return status;
  }

  Status OpenRange() {
    TFEXT_RETURN_IF_ERROR(FindHead());
    const uint64_t size = head_->file->size();
    if (size < block_.end) {
      return DataLoss(path_, ": the file shrank to ", size, " bytes while it was being read");
    }
    range_ = std::make_unique<TextRange>(head_->file.get());
    range_->Fetch(block_.begin, block_.end);
    const auto row_start = [this](uint64_t from, uint64_t limit) {
      if (from <= head_->first_row) return head_->first_row;
      return range_->FindRowStart(from, limit, head_->dialect, head_->reach);
    };
    const uint64_t begin = row_start(block_.begin, block_.end);
    // If no row starts here, an earlier block reads through this one.
    const uint64_t end =
        begin == block_.end && begin != head_->first_row ? begin : row_start(block_.end, size);
    TFEXT_RETURN_IF_ERROR(range_->status());
    range_end_ = end;
    return OpenSlice(begin, end);
  }

  Status OpenSlice(uint64_t begin, uint64_t end) {
    text_ = std::make_unique<Text>(shared_.text);
    text_->start = begin;
    text_->cutter.set_dialect(head_->dialect);
    return text_->input.OpenPart(*range_->AsFiles(begin, end), shared_.context.progress);
  }

  // In the file, of a line of the text.
  int64_t LineNumber(int64_t line) {
    if (!text_->start) return line;
    if (!text_->lines_before) {
      std::unique_lock lock(shared_.mutex);
      LineNumbers& numbers = shared_.line_numbers[block_.file];
      lock.unlock();
      text_->lines_before = numbers.At(*head_->file, text_->start.value_or(0)) - 1;
    }
    return text_->lines_before.value_or(0) + line;
  }

  // Counts bytes of UTF-8 behind a byte-order mark, however the file is read.
  uint64_t offset() const {
    return text_->input.offset() + text_->start.value_or(0) - head_->mark_size;
  }

  Status ReadingFault() {
    return text_->input.status().Within(path_, ": cannot read line ",
                                        LineNumber(text_->cutter.line()), " at byte ", offset(),
                                        " or beyond: ");
  }

  void PassNoticeOn() {
    const std::string notice = std::exchange(head_->format->notice, {});
    std::unique_lock lock(shared_.mutex);
    if (!shared_.notices.emplace(block_.file, notice).second) return;
    lock.unlock();
    shared_.context.reporter->Warn(
        Cat(path_, ": line ", LineNumber(text_->cutter.line()), ": ", notice));
  }

  // Threads take turns to cut rows, and parse them side by side. Returns whether more may follow.
  bool ReadRows(size_t bytes, engine::RowChunks* chunks) {
    const Workers& workers = shared_.context.workers;
    const uint64_t stop = offset() + bytes;
    const size_t block_bytes = std::min(bytes, shared_.text.block_bytes);
    std::mutex mutex;
    std::deque<CutRows> parts;
    const size_t threads = std::clamp<size_t>(workers.count, 1, kMaxThreads);
    ParallelFor(workers, std::min(threads, bytes / block_bytes), [&](size_t thread) {
      TextHead::Lane& lane = head_->lanes[thread];
      while (true) {
        std::unique_lock lock = LockSoon(mutex);
        if (text_->ended || offset() >= stop) return;
        CutRows& part = parts.emplace_back();
        Cut(block_bytes, &lane.raw, &part);
        lock.unlock();
        Parse(&lane, &part);
      }
    });
    for (CutRows& part : parts) {
      const struct {
        uint64_t Place(size_t i) const { return part.rows[i].offset; }
        std::string Name(size_t i) const {
          return Cat(": line ", reader->LineNumber(part.rows[i].line), ", ");
        }
        TextBlockReader* reader;
        const CutRows& part;
      } origin = {this, part};
      part.chunk->Complete(part.rows.size(), path_, shared_.blocks.keys, shared_.context.subset,
                           origin);
      chunks->push_back(std::move(part.chunk));
    }
    if (text_->ended && !text_->input.status().ok()) return Fail(ReadingFault(), chunks);
    return !text_->ended;
  }

  void Cut(size_t bytes, RawRows* raw, CutRows* part) {
    RowCutter& cutter = text_->cutter;
    part->first = rows_;
    part->rows.reserve(raw->rows.size() + raw->rows.size() / 8);
    raw->text.Truncate(0);
    raw->rows.clear();
    while (raw->text.size() + kRowOverhead * raw->rows.size() < bytes && !part->ends_too_long) {
      RowCutter::Row row;
      text_->ended = !cutter.Find(&row);
      if (text_->ended) break;
      part->ends_too_long = row.too_long;
      const bool is_row = row.too_long || head_->format->IsRow(row.text);
      if (!head_->format->notice.empty()) PassNoticeOn();
      if (is_row) part->rows.push_back({offset(), cutter.line()});
      if (is_row && !row.too_long) raw->Add(row);
      cutter.Pass(row);
    }
    raw->Pad();
    rows_ += static_cast<int64_t>(part->rows.size());
  }

  void Parse(TextHead::Lane* lane, CutRows* part) const {
    if (lane->parser == nullptr) lane->parser = head_->format->NewParser();
    part->chunk->block = NewBlock(shared_.columns);
    Block* const block = part->chunk->block.get();
    lane->parser->Parse(&lane->raw, block);
    if (part->ends_too_long) {
      block->bad_rows.push_back(TooLongRow(part->rows.size() - 1, shared_.text.max_row_bytes));
    }
    if (shared_.blocks.row_keys == nullptr) return;
    shared_.blocks.row_keys->Add(block_.file, part->first, part->rows.size(), block);
  }

  TextReaders& shared_;
  const engine::FileBlock block_;
  const std::string& path_;
  std::unique_ptr<TextHead> head_;
  std::unique_ptr<TextRange> range_;
  std::optional<uint64_t> range_end_;
  std::unique_ptr<Text> text_;
  int64_t rows_ = 0;
  size_t beyond_bytes_ = 1024;
};

}  // namespace

std::unique_ptr<engine::BlockReader> NewTextBlockReader(TextReaders* shared,
                                                        const engine::FileBlock& block) {
  return std::make_unique<TextBlockReader>(shared, block);
}

}  // namespace tfext::text
