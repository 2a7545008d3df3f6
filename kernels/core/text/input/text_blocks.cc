#include "kernels/core/text/input/text_blocks.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/text/input/text_block_reader.h"

namespace tfext::text {
namespace {

class TextBlocks final : public BlockFormat {
 public:
  TextBlocks(const engine::SourceContext& context, const TextSourceOptions& text,
             const TextBlockOptions& blocks, NewTextFormat new_format)
      : shared_{context, text, blocks, std::move(new_format), 0} {
    shared_.columns = shared_.new_format()->outputs().size();
  }

  std::vector<engine::FileBlock> ListBlocks(const std::vector<int64_t>& files) override {
    std::vector<Facts> facts(files.size());
    ParallelFor(shared_.context.workers, files.size(),
                [&](size_t i) { facts[i] = LookAt(path(files[i])); });
    uint64_t total = 0;
    for (const Facts& each : facts) total += each.size;
    const engine::BlockOptions& order = shared_.blocks.order;
    const bool cuts = order.deals_blocks && !shared_.blocks.reads_whole_files;
    std::vector<engine::FileBlock> blocks;
    for (size_t i = 0; i < files.size(); ++i) {
      const auto [size, stamp, is_plain] = facts[i];
      if (!cuts || !is_plain || size == 0) {
        constexpr uint64_t kUsualCompression = 4;
        blocks.push_back(
            {files[i], 0, kWholeFile, size * (is_plain ? 1 : kUsualCompression), stamp});
        continue;
      }
      // With each range come some 20 KiB around it, which must not add much to what is fetched.
      constexpr uint64_t kSmallestRemote = uint64_t{256} << 10U;
      const bool remote = io::IsUrl(path(files[i]));
      const uint64_t step = std::max(order.RangeBytes(total, remote), remote ? kSmallestRemote : 0);
      for (uint64_t at = 0; at < size; at += step) {
        const uint64_t bytes = std::min(step, size - at);
        blocks.push_back({files[i], at, at + bytes, bytes, stamp});
      }
    }
    return blocks;
  }

  std::unique_ptr<engine::BlockReader> NewReader(const engine::FileBlock& block) override {
    return NewTextBlockReader(&shared_, block);
  }

  size_t lanes() const override { return 32; }

 private:
  struct Facts {
    uint64_t size = 0;
    uint64_t stamp = 0;
    bool is_plain = false;
  };

  const std::string& path(int64_t file) const { return (*shared_.context.paths)[file]; }

  Facts LookAt(const std::string& path) const {
    std::unique_ptr<io::File> file;
    std::string head;
    if (!shared_.context.files->Open(path, &file).ok() ||
        !file->ReadString(0, TextInput::kHeadSize, &head).ok()) {
      return {};
    }
    return {file->size(), file->size() << 32U | Crc32c(head),
            IsPlainText(head, shared_.text.encoding)};
  }

  TextReaders shared_;
};

}  // namespace

std::unique_ptr<BlockFormat> NewTextBlocks(const engine::SourceContext& context,
                                           const TextSourceOptions& text,
                                           const TextBlockOptions& blocks,
                                           NewTextFormat new_format) {
  return std::make_unique<TextBlocks>(context, text, blocks, std::move(new_format));
}

}  // namespace tfext::text
