#include "kernels/core/text/input/text_source.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/base/saved_numbers.h"

namespace tfext::text {
namespace {

constexpr uint8_t kStateVersion = 1;
// By what a saved state recognises the open file.
enum class SavedFile : uint8_t { kNone = 0, kHead = 1, kHeadAndEnd = 2 };
// Cutting rows takes a sixth of the time or more, and is done by one thread at a time.
constexpr int kMaxThreads = 8;
// Enough that the wait for the last block of a round matters little.
constexpr size_t kBlocksPerThread = 24;
// What a row costs by itself, in bytes of text.
constexpr size_t kRowOverhead = 16;

}  // namespace

TextSource::TextSource(engine::SourceContext context, TextSourceOptions options,
                       std::unique_ptr<TextFormat> format)
    : context_(std::move(context)),
      options_(std::move(options)),
      format_(std::move(format)),
      outputs_(format_->outputs()),
      lanes_(kMaxThreads) {}

Status TextSource::CountSplits(int64_t* count) {
  *count = static_cast<int64_t>(context_.paths->size());
  return {};
}

void TextSource::Begin(const engine::Split& split) {
  Close();
  opened_ = false;
  file_index_ = split.index;
  if (split.index == 0) place_.ordinal = 0;
}

Status TextSource::Emit(batch::BatchSink* sink) {
  WriteOptions writing = options_.writing;
  writing.single = context_.single;
  return WriteBatch(segments_, outputs_, writing, context_.workers, sink);
}

void TextSource::Clear() {
  segments_.clear();
  rows_ = 0;
}

Status TextSource::Open() {
  opened_ = true;
  OpenFile& file = file_.emplace(options_);
  Status status = file.input.Open(*context_.files, path(), options_.encoding, context_.progress);
  if (status.ok()) {
    status = format_->ReadHead(&file.cutter).Within(path(), ": ");
    // Damage may be why the head makes no sense.
    if (!status.ok() && !file.input.status().ok()) status = ReadingFault();
    if (file.input.status().ok()) PassNoticeOn();
    format_->notice.clear();
  }
  place_ = {file.input.offset(), file.cutter.line(), place_.ordinal};
  file.ordinal = place_.ordinal;
  file.input.DecompressAheadOn(context_.workers);
  if (!status.ok()) Close();
  return status;
}

void TextSource::Close() {
  file_.reset();
  pending_.clear();
  for (Lane& lane : lanes_) lane.parser.reset();
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): these run only while a file is open.
Status TextSource::ReadingFault() const {
  return file_->input.status().Within(path(), ": cannot read line ", file_->cutter.line(),
                                      " at byte ", file_->input.offset(), " or beyond: ");
}

void TextSource::PassNoticeOn() {
  if (format_->notice.empty()) return;
  context_.reporter->Warn(
      Cat(path(), ": line ", file_->cutter.line(), ": ", std::exchange(format_->notice, {})));
}

void TextSource::ParseAhead() {
  // A small file is done before another thread would have woken.
  const int threads = file_->has_parsed ? std::clamp(context_.workers.count, 1, kMaxThreads) : 1;
  file_->has_parsed = true;
  ParallelFor(context_.workers, threads, [&](size_t lane) {
    ParseBlocks(&lanes_[lane], threads == 1 ? 1 : threads * kBlocksPerThread);
  });
}

void TextSource::ParseBlocks(Lane* lane, size_t most) {
  while (true) {
    std::unique_lock lock = LockSoon(mutex_);
    if (file_->ended || pending_.size() >= most) return;
    Pending& pending = pending_.emplace_back();
    Cut(&lane->raw, &pending);
    // Very long rows would otherwise pile up.
    if (lane->raw.text.size() > most * options_.block_bytes) most = 0;
    lock.unlock();
    if (lane->parser == nullptr) lane->parser = format_->NewParser();
    pending.block = NewBlock(outputs_.size());
    lane->parser->Parse(&lane->raw, pending.block.get());
    if (pending.ends_too_long) {
      pending.block->bad_rows.push_back(
          TooLongRow(pending.rows.size() - 1, options_.max_row_bytes));
    }
  }
}

void TextSource::Cut(RawRows* raw, Pending* pending) {
  OpenFile& file = *file_;
  pending->rows.reserve(raw->rows.size() + raw->rows.size() / 8);
  raw->text.Truncate(0);
  raw->rows.clear();
  while (raw->text.size() + kRowOverhead * raw->rows.size() < options_.block_bytes &&
         !pending->ends_too_long) {
    RowCutter::Row row;
    file.ended = !file.cutter.Find(&row);
    if (file.ended) break;
    const int64_t line = file.cutter.line();
    const bool owned =
        (row.too_long || format_->IsRow(row.text)) && context_.shard.Owns(file.ordinal++);
    PassNoticeOn();
    if (owned && !row.too_long) raw->Add(row);
    file.cutter.Pass(row);
    if (!owned) continue;
    // Filled in place: copying a struct that was just written stalls the processor.
    Pending::Row& noted = pending->rows.emplace_back();
    noted.line = line;
    noted.after.offset = file.input.offset();
    noted.after.line = file.cutter.line();
    noted.after.ordinal = file.ordinal;
    pending->ends_too_long = row.too_long;
  }
  raw->Pad();
}
// NOLINTEND(bugprone-unchecked-optional-access)

void TextSource::Take(Pending* pending, int64_t limit, engine::Fault* fault) {
  const std::vector<Block::BadRow>& bad_rows = pending->block->bad_rows;
  const Block::BadRow* const bad =
      pending->next_bad_row < bad_rows.size() ? &bad_rows[pending->next_bad_row] : nullptr;
  if (bad != nullptr && bad->row == pending->next_row) {
    const int64_t line = pending->rows[pending->next_row++].line;
    *fault = {bad->status.Within(path(), ": line ", line, ", "), path(), /*skippable=*/true};
    pending->next_slot += bad->has_slot ? 1 : 0;
    ++pending->next_bad_row;
  } else {
    const size_t good = (bad != nullptr ? bad->row : pending->rows.size()) - pending->next_row;
    const size_t count = std::min<size_t>(good, limit - rows_);
    segments_.push_back({pending->block, pending->next_slot, count});
    rows_ += static_cast<int64_t>(count);
    pending->next_row += count;
    pending->next_slot += count;
  }
  place_ = pending->rows[pending->next_row - 1].after;
}

Step TextSource::Fill(int64_t limit, engine::Fault* fault) {
  Status status = opened_ ? Status() : Open();
  while (file_) {
    if (rows_ >= limit) return Step::kItem;
    if (pending_.empty() && file_->ended) {
      status = ReadingFault();
      place_.ordinal = file_->ordinal;
      Close();
    } else if (pending_.empty()) {
      ParseAhead();
    } else if (pending_.front().next_row == pending_.front().rows.size()) {
      pending_.pop_front();
    } else {
      engine::Fault bad_row;
      Take(&pending_.front(), limit, &bad_row);
      if (bad_row.status.ok()) continue;
      *fault = std::move(bad_row);
      return Step::kFault;
    }
  }
  if (status.ok()) return Step::kEnd;
  *fault = engine::Fault::OfReading(std::move(status), path());
  return Step::kFault;
}

void TextSource::Save(std::string* state) const {
  Append(kStateVersion, state);
  Append(place_.ordinal, state);
  Append(file_ ? SavedFile::kHeadAndEnd : SavedFile::kNone, state);
  if (!file_) return;
  Append(place_.offset, state);
  Append(place_.line, state);
  Append<uint32_t>(file_->input.head().size(), state);
  Append(Crc32c(file_->input.head()), state);
  file_->input.stream().SaveEnd(state);
}

Status TextSource::Restore(Cursor* state) {
  if (const auto version = state->Read<uint8_t>(); version != kStateVersion) {
    return FailedPrecondition("the checkpoint of a text source has version ", version,
                              ", and this release reads version ", kStateVersion);
  }
  place_.ordinal = ReadCount(state);
  opened_ = true;
  const auto saved = static_cast<SavedFile>(state->Read<uint8_t>());
  if (saved == SavedFile::kNone) return {};
  // The head is read again, for the dialect and the order of the columns.
  Status opened = Open();
  if (!file_) return opened;
  TextInput& input = file_->input;
  place_.offset = state->Read<uint64_t>();
  place_.line = ReadCount(state);
  file_->cutter.set_line(place_.line);
  // The file may have been shorter then.
  const std::string_view head = std::string_view(input.head()).substr(0, state->Read<uint32_t>());
  if (Crc32c(head) == state->Read<uint32_t>() &&
      (saved == SavedFile::kHead || input.stream().HasSavedEnd(state)) &&
      place_.offset >= input.offset() && input.Skip(place_.offset - input.offset())) {
    return {};
  }
  if (!input.status().ok() && input.status().code() != Code::kDataLoss) return input.status();
  return FailedPrecondition(path(), ": the file has changed since the checkpoint was made");
}

}  // namespace tfext::text
