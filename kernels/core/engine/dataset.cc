#include "kernels/core/engine/dataset.h"

#include <utility>

#include "kernels/core/base/crc32c.h"
#include "kernels/core/batch/array_sink.h"

namespace tfext::engine {

Status Dataset::Open(const io::FileSystem& files, std::vector<std::string> paths,
                     Reporter* reporter, std::string identity) {
  files_ = &files;
  paths_ = std::move(paths);
  reporter_ = reporter;
  identity_ = std::move(identity);
  return Opened();
}

SourceContext Dataset::Context() const {
  SourceContext context;
  context.files = files_;
  context.paths = &paths_;
  context.shard = settings_.shard;
  context.subset = settings_.subset;
  context.single = settings_.single;
  context.reporter = reporter_;
  return context;
}

std::optional<int64_t> Dataset::Length() const {
  const std::optional<int64_t> total = CountRows();
  if (!total) return std::nullopt;
  const BatchOptions& batching = settings_.batching;
  const Shard& shard = settings_.shard;
  const int64_t rows = *total / shard.count + (shard.index < *total % shard.count ? 1 : 0);
  const bool has_short_batch = !batching.drop_remainder && rows % batching.batch_size != 0;
  const int64_t batches = rows / batching.batch_size + (has_short_batch ? 1 : 0);
  if (batches > 0 && batching.epochs == BatchOptions::kEndless) return kEndless;
  int64_t length = 0;
  if (__builtin_mul_overflow(batches, batching.epochs, &length)) return std::nullopt;
  return length;
}

Status Dataset::CountSplits(int64_t* count) const {
  batch::ArraySink unused;
  SourceContext context = Context();
  context.sink = &unused;
  return NewSource(context)->CountSplits(count);
}

uint32_t Dataset::OrderChecksum() const {
  const Shard& shard = settings_.shard;
  std::string text = Cat("TfExt>", name_, " shard ", shard.index, "/", shard.count);
  for (const std::string& path : paths_) text += "/" + io::BaseName(path);
  if (settings_.shuffle) text += Cat(" seed ", settings_.seed);
  return Crc32c(text + settings_.subset.Description() + OrderDescription());
}

Status Dataset::Gather(const std::vector<int64_t>&, bool, const Workers&, batch::BatchSink*) const {
  return InvalidArgument("a ", name_, " cannot be read by position");
}

Status Dataset::Parse(const std::vector<std::string_view>&, bool, const Workers&,
                      batch::BatchSink*) const {
  return InvalidArgument("a ", name_, " cannot parse strings");
}

}  // namespace tfext::engine
