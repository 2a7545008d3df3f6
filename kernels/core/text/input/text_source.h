#ifndef KERNELS_CORE_TEXT_INPUT_TEXT_SOURCE_H_
#define KERNELS_CORE_TEXT_INPUT_TEXT_SOURCE_H_

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/engine/source.h"
#include "kernels/core/text/input/row_cutter.h"
#include "kernels/core/text/input/text_format.h"
#include "kernels/core/text/input/text_input.h"
#include "kernels/core/text/rows/batch_writer.h"

namespace tfext::text {

struct TextSourceOptions {
  // As TextInput takes it.
  std::string encoding;
  // Small enough to stay in a core's cache with all that is made of it.
  size_t block_bytes = size_t{64} << 10U;
  size_t max_row_bytes = RowCutter::kMaxRowBytes;
  Vectors vectors = BestVectors();
  WriteOptions writing = {};
};

// The rows of text files. Threads take turns to cut a block of rows from the file, and parse their
// blocks side by side. That runs ahead of the batches and knows nothing of them, so the reading
// position is that of the last row collected, not the file's.
class TextSource final : public engine::Source {
 public:
  TextSource(engine::SourceContext context, TextSourceOptions options,
             std::unique_ptr<TextFormat> format);

  Status CountSplits(int64_t* count) override;
  void Begin(const engine::Split& split) override;
  Step Fill(int64_t limit, engine::Fault* fault) override;
  int64_t rows() const override { return rows_; }
  Status Emit(batch::BatchSink* sink) override;
  void Clear() override;
  void Save(std::string* state) const override;
  Status Restore(Cursor* state) override;

 private:
  struct Place {
    uint64_t offset = 0;
    int64_t line = 1;
    // Rows of this epoch so far, in every shard together.
    int64_t ordinal = 0;
  };

  // A block on its way into batches.
  struct Pending {
    struct Row {
      int64_t line;
      Place after;
    };

    std::shared_ptr<Block> block;
    std::vector<Row> rows;
    // The last row, which the block lacks.
    bool ends_too_long = false;
    size_t next_row = 0;
    size_t next_slot = 0;
    size_t next_bad_row = 0;
  };

  // What one thread works with.
  struct Lane {
    RawRows raw;
    std::unique_ptr<RowsParser> parser;
  };

  struct OpenFile {
    explicit OpenFile(const TextSourceOptions& options)
        : cutter(&input, options.max_row_bytes, options.vectors) {}

    TextInput input;
    RowCutter cutter;
    int64_t ordinal = 0;
    bool ended = false;
    bool has_parsed = false;
  };

  const std::string& path() const { return (*context_.paths)[file_index_]; }
  Status Open();
  void Close();
  Status ReadingFault() const;
  void PassNoticeOn();
  void ParseAhead();
  void ParseBlocks(Lane* lane, size_t most);
  void Cut(RawRows* raw, Pending* pending);
  // Collects rows up to the next bad one, or else reports that.
  void Take(Pending* pending, int64_t limit, engine::Fault* fault);

  const engine::SourceContext context_;
  const TextSourceOptions options_;
  const std::unique_ptr<TextFormat> format_;
  const std::vector<batch::OutputSpec> outputs_;

  int64_t file_index_ = 0;
  bool opened_ = false;
  Place place_;
  std::vector<Lane> lanes_;
  // Guards the next two during ParseAhead().
  std::mutex mutex_;
  std::optional<OpenFile> file_;
  std::deque<Pending> pending_;

  std::vector<Segment> segments_;
  int64_t rows_ = 0;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_INPUT_TEXT_SOURCE_H_
