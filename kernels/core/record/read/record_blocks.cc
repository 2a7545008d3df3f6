#include "kernels/core/record/read/record_blocks.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "kernels/core/engine/block_source.h"
#include "kernels/core/io/fetchers.h"
#include "kernels/core/record/framing/record_reader.h"

namespace tfext::record {
namespace {

struct RecordChunk : engine::RowChunk {
  std::string_view Record(size_t row) const {
    return std::string_view(content).substr(spans[row].first, spans[row].second);
  }

  std::string content;
  // Each record's start and size.
  std::vector<std::pair<size_t, size_t>> spans;
};

// What the readers of one pass share.
struct Lanes {
  Lanes(const engine::SourceContext& context, const RecordReading& reading, size_t step_bytes)
      : progress(context.progress),
        reading(reading),
        step_bytes(step_bytes),
        explainer(reading.files, reading.schema, reading.origin, context.progress) {}

  const io::Progress progress;
  const RecordReading reading;
  const size_t step_bytes;
  // Says why a record does not fit. One is enough, since that may sample all files.
  std::mutex mutex;
  RecordCollector explainer;
};

// Checks records and notes them in a chunk, so that collecting them later cannot fail.
class ChunkReader : public engine::BlockReader {
 public:
  ChunkReader(Lanes* lanes, size_t file)
      : lanes_(*lanes),
        file_(file),
        file_key_(engine::Subset::FileKey(path())),
        trial_(lanes->reading.schema, lanes->reading.origin == SchemaOrigin::kGuessed) {
    const RecordSubset* const subset = lanes->reading.subset;
    if (subset != nullptr && subset->key() != nullptr) key_draws_.emplace(subset->key());
  }

  bool Read(engine::RowChunks* chunks) final {
    chunk_ = std::make_shared<RecordChunk>();
    const bool has_more = Fill();
    chunk_->bytes =
        chunk_->content.size() + chunk_->rows * (sizeof chunk_->spans[0] + sizeof(double));
    chunks->push_back(std::move(chunk_));
    return has_more;
  }

 protected:
  virtual bool Fill() = 0;

  const std::string& path() const { return lanes_.reading.files->paths[file_]; }

  // `record` lies in the chunk's content.
  void Add(std::string_view record, int64_t number, const std::function<std::string()>& place) {
    if (const RecordSubset* const subset = lanes_.reading.subset) {
      double draw = engine::Subset::DrawOfRow(file_key_, number);
      const Status status = key_draws_ ? key_draws_->Draw(record, &draw) : Status();
      if (!status.ok()) return AddFault(BadKey(status, place(), path()), true);
      if (!subset->range().Holds(draw)) return;
      chunk_->draws.resize(chunk_->rows);
      chunk_->draws.push_back(draw);
    }
    trial_.Clear();
    if (!trial_.Add(record).ok()) {
      engine::Fault fault;
      const std::lock_guard lock(lanes_.mutex);
      lanes_.explainer.AddCopy(record, place, &fault);
      fault.path = path();
      return AddFault(std::move(fault), true);
    }
    chunk_->spans.emplace_back(record.data() - chunk_->content.data(), record.size());
    ++chunk_->rows;
  }

  void AddFault(engine::Fault fault, bool is_row) {
    chunk_->bad_places.push_back({chunk_->rows, false, is_row, std::move(fault)});
  }

  // Returns whether reading can go on behind it.
  bool AddFailure(Status status, bool is_row) {
    const bool is_damage = status.code() == Code::kDataLoss;
    AddFault(engine::Fault::OfReading(std::move(status), path()), is_row && is_damage);
    return is_damage;
  }

  Lanes& lanes_;
  const size_t file_;
  std::shared_ptr<RecordChunk> chunk_;

 private:
  const uint64_t file_key_;
  RecordBatch trial_;
  std::optional<KeyDraws> key_draws_;
};

// Reads a run of records, with one request for each chunk.
class RunReader : public ChunkReader {
 public:
  RunReader(Lanes* lanes, const engine::FileBlock& block)
      : ChunkReader(lanes, block.file),
        table_(*lanes->reading.table),
        next_(static_cast<int64_t>(block.begin)),
        end_(static_cast<int64_t>(block.end)) {}

 private:
  bool Fill() override {
    const int64_t first = next_;
    size_t bytes = 0;
    while (next_ < end_ && bytes < lanes_.step_bytes) bytes += table_.StoredSize({file_, next_++});
    std::string& content = chunk_->content;
    content.resize(bytes);
    const Status run = table_.ReadRun({file_, first}, next_ - first, content.data());
    if (!run.ok() && run.code() != Code::kDataLoss) return AddFailure(run, false);
    char* at = content.data();
    for (RecordTable::Location location = {file_, first}; location.record < next_;
         ++location.record) {
      std::string_view record;
      Status status =
          run.ok() ? table_.Check(location, at, &record) : table_.Read(location, at, &record);
      at += table_.StoredSize(location);
      if (status.ok()) {
        Add(record, location.record, [&] { return table_.Place(location); });
      } else if (!AddFailure(std::move(status), true)) {
        return false;
      }
    }
    return next_ < end_;
  }

  RecordTable& table_;
  int64_t next_;
  const int64_t end_;
};

// Keeps a stream's reads small. Many files are open at once, and none of them should read ahead.
class SmallReads : public io::FileSystem {
 public:
  explicit SmallReads(const io::FileSystem& files) : files_(files) {}

  Status Open(const std::string& path, std::unique_ptr<io::File>* file) const override {
    TFEXT_RETURN_IF_ERROR(files_.Open(path, file));
    *file = std::make_unique<File>(std::move(*file));
    return {};
  }
  io::PathKind Kind(const std::string& path) const override { return files_.Kind(path); }
  Status Glob(const std::string& pattern, std::vector<std::string>* paths) const override {
    return files_.Glob(pattern, paths);
  }
  Status List(const std::string& directory, std::vector<std::string>* names) const override {
    return files_.List(directory, names);
  }

 private:
  // It gives fewer bytes than were asked for, which an InputStream allows.
  class File : public io::File {
   public:
    explicit File(std::unique_ptr<io::File> file) : file_(std::move(file)) {}
    uint64_t size() const override { return file_->size(); }
    Status ReadAt(uint64_t offset, size_t size, char* buffer, size_t* got) const override {
      return file_->ReadAt(offset, std::min(size, size_t{2} << 20U), buffer, got);
    }

   private:
    std::unique_ptr<io::File> file_;
  };

  const io::FileSystem& files_;
};

class FileReader : public ChunkReader {
 public:
  using ChunkReader::ChunkReader;

 private:
  bool Fill() override {
    const RecordFiles& files = *lanes_.reading.files;
    if (!std::exchange(is_open_, true)) {
      Status status = reader_.Open(SmallReads(*files.files), path(), lanes_.progress);
      if (!status.ok()) {
        AddFailure(files.ExplainUnopened(file_, std::move(status)), false);
        return false;
      }
    }
    std::string& content = chunk_->content;
    const uint64_t end = reader_.input().offset() + lanes_.step_bytes;
    Step step = Step::kItem;
    while (step != Step::kEnd && reader_.input().offset() < end) {
      std::string_view record;
      Status status;
      step = reader_.Next(&record, &status);
      if (step == Step::kFault && !AddFailure(std::move(status), true)) return false;
      if (step != Step::kItem) continue;
      const size_t start = content.size();
      const size_t rows = chunk_->rows;
      content += record;
      Add(std::string_view(content).substr(start), reader_.count() - 1,
          [this] { return reader_.LastPlace(); });
      if (chunk_->rows == rows) content.resize(start);
    }
    content.shrink_to_fit();
    const int64_t listed = files.counts[file_];
    if (step == Step::kEnd && listed != kUnknownCount && listed != reader_.count()) {
      AddFailure(files.WrongCount(file_, reader_.count()), false);
    }
    return step != Step::kEnd;
  }

  bool is_open_ = false;
  RecordReader reader_;
};

class FailedReader : public ChunkReader {
 public:
  FailedReader(Lanes* lanes, Status failure)
      : ChunkReader(lanes, 0), failure_(std::move(failure)) {}

 private:
  bool Fill() override {
    AddFault({failure_, path(), false}, false);
    return false;
  }

  const Status failure_;
};

class RecordBlocks final : public engine::BlockSource {
 public:
  RecordBlocks(const engine::SourceContext& context, const RecordReading& reading,
               const engine::BlockOptions& options, bool by_index)
      : BlockSource(context, options, by_index ? io::kRequestsAtOnce : kFilesAtOnce),
        by_index_(by_index),
        lanes_(context, reading, options.step_bytes()),
        collector_(reading.files, reading.schema, reading.origin, context.progress) {}
  ~RecordBlocks() override { CloseReaders(); }

  RecordCollector* collector() { return &collector_; }

 private:
  static constexpr size_t kFilesAtOnce = 16;

  Workers fetchers() const { return io::FetchersFor(*context().paths, context().workers); }

  std::vector<engine::FileBlock> ListBlocks() override {
    return by_index_ ? ListRuns() : ListFiles();
  }

  std::vector<engine::FileBlock> ListFiles() {
    const RecordFiles& files = *lanes_.reading.files;
    std::vector<engine::FileBlock> blocks(files.paths.size());
    std::vector<Status> failures(blocks.size());
    ParallelFor(fetchers(), blocks.size(), [&](size_t i) {
      std::unique_ptr<io::File> file;
      failures[i] = files.ExplainUnopened(i, files.files->Open(files.paths[i], &file));
      const uint64_t size = failures[i].ok() ? file->size() : 0;
      blocks[i] = {static_cast<int64_t>(i), 0, size, size, 0};
    });
    // The sizes decide the splits, so a passing failure must not change them.
    for (const Status& failure : failures) {
      if (failure.code() != Code::kDataLoss && failure_.ok()) failure_ = failure;
    }
    if (!failure_.ok()) return {engine::FileBlock()};
    return blocks;
  }

  std::vector<engine::FileBlock> ListRuns() {
    RecordTable& table = *lanes_.reading.table;
    failure_ = table.Load(context().progress, fetchers());
    if (!failure_.ok()) return {engine::FileBlock()};
    const size_t files = context().paths->size();
    uint64_t total = 0;
    for (size_t file = 0; file < files; ++file)
      total += table.OffsetOf({file, table.CountOf(file)});
    const uint64_t size = options().RangeBytes(total, /*remote=*/true);
    std::vector<engine::FileBlock> blocks;
    for (size_t file = 0; file < files; ++file) {
      for (int64_t begin = 0, end = 0; begin < table.CountOf(file); begin = end) {
        const uint64_t start = table.OffsetOf({file, begin});
        end = table.FirstFrom(file, start + size);
        blocks.push_back({static_cast<int64_t>(file), static_cast<uint64_t>(begin),
                          static_cast<uint64_t>(end), table.OffsetOf({file, end}) - start, start});
      }
    }
    return blocks;
  }

  std::unique_ptr<engine::BlockReader> NewReader(const engine::FileBlock& block) override {
    if (!failure_.ok()) return std::make_unique<FailedReader>(&lanes_, failure_);
    if (by_index_) return std::make_unique<RunReader>(&lanes_, block);
    return std::make_unique<FileReader>(&lanes_, block.file);
  }

  void Collect(const engine::RowRef* rows, size_t count) override {
    const std::function<std::string()> no_place = [] { return std::string(); };
    engine::Fault unused;
    for (const engine::RowRef* row = rows; row < rows + count; ++row) {
      collector_.AddCopy(static_cast<const RecordChunk*>(row->chunk)->Record(row->row), no_place,
                         &unused);
    }
  }

  Status EmitCollected(batch::BatchSink* sink) override {
    return collector_.batch().Write(context().single, context().workers, sink);
  }
  void ClearCollected() override { collector_.Clear(); }

  const bool by_index_;
  Lanes lanes_;
  RecordCollector collector_;
  // Why the blocks could not be listed.
  Status failure_;
};

}  // namespace

RecordSource NewRecordBlockSource(const engine::SourceContext& context,
                                  const RecordReading& reading, const engine::BlockOptions& options,
                                  bool by_index) {
  auto source = std::make_unique<RecordBlocks>(context, reading, options, by_index);
  RecordCollector* const collector = source->collector();
  return {std::move(source), collector};
}

}  // namespace tfext::record
