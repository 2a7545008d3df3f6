#include "kernels/core/arrow/arrow_blocks.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "kernels/core/arrow/part_reader.h"
#include "kernels/core/io/subfolders.h"

namespace tfext::arrow {
namespace {

using namespace std::string_view_literals;

class ArrowBlocks final : public text::BlockFormat {
 public:
  ArrowBlocks(engine::SourceContext context, const Specs& specs,
              const text::TextBlockOptions& options, std::shared_ptr<Table> in_memory,
              std::unique_ptr<text::BlockFormat> others)
      : context_(std::move(context)),
        specs_(specs),
        options_(options),
        in_memory_(std::move(in_memory)),
        others_(std::move(others)),
        is_other_(context_.paths->size()) {}

  std::vector<engine::FileBlock> ListBlocks(const std::vector<int64_t>& files) override {
    std::vector<engine::FileBlock> blocks;
    std::vector<int64_t> others;
    for (const int64_t file : files) {
      if (context_.progress && !context_.progress(0).ok()) break;
      is_other_[file] =
          in_memory_ == nullptr && others_ != nullptr && !IsArrowFile(*context_.files, path(file));
      is_other_[file] ? others.push_back(file) : AddBlocks(file, &blocks);
    }
    if (others.empty()) return blocks;
    for (const engine::FileBlock& block : others_->ListBlocks(others)) blocks.push_back(block);
    std::stable_sort(blocks.begin(), blocks.end(),
                     [](const auto& a, const auto& b) { return a.file < b.file; });
    return blocks;
  }

  std::unique_ptr<engine::BlockReader> NewReader(const engine::FileBlock& block) override {
    if (is_other_[block.file]) return others_->NewReader(block);
    return NewPartReader(context_, specs_, options_, block,
                         [this, file = block.file](auto* table) { return Find(file, table); });
  }

  size_t lanes() const override { return 16; }

 private:
  const std::string& path(int64_t file) const { return (*context_.paths)[file]; }

  void AddBlocks(int64_t file, std::vector<engine::FileBlock>* blocks) {
    std::shared_ptr<Table> table;
    if (!Find(file, &table).ok() || table->parts.empty())
      return blocks->push_back({file, 0, 1, 0, 0});
    for (uint64_t i = 0; i < table->parts.size(); ++i) {
      const uint64_t rows = table->parts[i].rows;
      const uint64_t bytes = table->parts[i].bytes;
      // Values that are packed in a file take their full size in a block.
      const uint64_t parsed = std::max(bytes, rows * specs_.sources().size() * sizeof(int64_t));
      blocks->push_back({file, i, i + 1, parsed, rows << 32U ^ bytes});
    }
  }

  Status Find(int64_t file, std::shared_ptr<Table>* table) {
    *table = in_memory_;
    std::unique_lock lock(mutex_);
    for (const auto& [index, known] : latest_) {
      if (index == file) *table = known;
    }
    if (*table != nullptr) return {};
    lock.unlock();
    TFEXT_RETURN_IF_ERROR(Open(file, table));
    // It is destroyed without the lock, since that waits for the GIL.
    std::shared_ptr<Table> oldest;
    const std::lock_guard relocked(mutex_);
    latest_.emplace_back(file, *table);
    if (latest_.size() <= kKeptTables) return {};
    oldest = std::move(latest_.front().second);
    latest_.pop_front();
    return {};
  }

  Status Open(int64_t index, std::shared_ptr<Table>* table) const {
    std::unique_ptr<io::File> file;
    TFEXT_RETURN_IF_ERROR(context_.files->Open(path(index), &file));
    if (others_ == nullptr && !IsArrowFile(*context_.files, path(index))) {
      return InvalidArgument("it is neither Parquet nor Arrow, so it has no lists for a Number");
    }
    TableRequest request = {path(index), std::move(file), "", specs_.sources(), {}};
    for (auto& [name, value] : io::PartitionsOf(path(index))) {
      request.partitions.emplace_back(std::move(name), std::move(value));
    }
    return OpenWithDecoder(request, table);
  }

  // So many files' footers are kept.
  static constexpr size_t kKeptTables = 32;

  const engine::SourceContext context_;
  const Specs& specs_;
  const text::TextBlockOptions& options_;
  const std::shared_ptr<Table> in_memory_;
  const std::unique_ptr<text::BlockFormat> others_;
  std::vector<bool> is_other_;

  std::mutex mutex_;
  std::deque<std::pair<int64_t, std::shared_ptr<Table>>> latest_;
};

}  // namespace

bool IsArrowFile(const io::FileSystem& files, const std::string& path) {
  std::unique_ptr<io::File> file;
  std::string head;
  if (!files.Open(path, &file).ok() || !file->ReadString(0, 8, &head).ok()) return false;
  // Parquet goes on with a field of a page's header or of the footer, which no text does. The last
  // is how each message of an Arrow stream starts.
  return StartsWith(head, "PAR1\x15") || StartsWith(head, "ARROW1\0\0"sv) ||
         (StartsWith(head, "\xff\xff\xff\xff") && head.size() == 8 && head[7] == '\0');
}

std::unique_ptr<text::BlockFormat> NewArrowBlocks(const engine::SourceContext& context,
                                                  const Specs& specs,
                                                  const text::TextBlockOptions& options,
                                                  std::shared_ptr<Table> in_memory,
                                                  std::unique_ptr<text::BlockFormat> others) {
  return std::make_unique<ArrowBlocks>(context, specs, options, std::move(in_memory),
                                       std::move(others));
}

}  // namespace tfext::arrow
