#include "kernels/core/record/record_sources.h"

#include <algorithm>
#include <utility>

#include "kernels/core/base/file_source.h"
#include "kernels/core/record/permutation.h"
#include "kernels/core/record/record_reader.h"

namespace tfext {
namespace {

struct SourceParts {
  const RecordFiles& files;
  RecordTable& table;
  RecordOrder order;
  Progress progress;
  RecordCollector& collector;
};

class StoredOrder : public FileSource<RecordReader> {
 public:
  explicit StoredOrder(SourceParts parts)
      : FileSource({parts.files.files, &parts.files.paths, parts.order.shard, parts.progress}),
        parts_(std::move(parts)) {}

  Status CountSplits(int64_t* count) override {
    if (parts_.order.equal_shards && used_ == kAll) {
      int64_t total = ListedRecords(parts_.files);
      if (total == kUnknownCount) {
        TFEXT_RETURN_IF_ERROR(parts_.table.Load(parts_.progress));
        total = parts_.table.size();
      }
      used_ = parts_.order.Used(total);
    }
    return FileSource::CountSplits(count);
  }

  int64_t rows() const override { return static_cast<int64_t>(parts_.collector.batch().rows()); }
  void Clear() override { parts_.collector.Clear(); }

 private:
  static constexpr int64_t kAll = INT64_MAX;

  Step FillFrom(RecordReader& reader, int64_t limit, Fault* fault) override {
    const std::function<std::string()> place = [&reader] { return reader.LastPlace(); };
    while (rows() < limit) {
      const bool ours = OwnsNext() && ordinal() < used_;
      std::string_view record;
      Status status;
      const Step step = reader.Next(ours ? &record : nullptr, &status);
      if (step == Step::kEnd) {
        // A file cut between two records shows only here.
        const int64_t listed = parts_.files.counts[file_index()];
        if (listed == kUnknownCount || listed == reader.count()) return step;
        return EndWithFault(parts_.files.WrongCount(file_index(), reader.count()), fault);
      }
      CountElement();
      if (step == Step::kFault) {
        *fault = Fault::OfReading(std::move(status), path());
        return step;
      }
      if (ours && !parts_.collector.AddCopy(record, place, fault)) {
        fault->path = path();
        return Step::kFault;
      }
    }
    return Step::kItem;
  }

  Status ExplainUnopened(Status status) const override {
    return parts_.files.ExplainUnopened(file_index(), std::move(status));
  }

  SourceParts parts_;
  int64_t used_ = kAll;
};

// A split is a stretch of the epoch's permutation.
class ShuffledOrder : public RowSource {
 public:
  ShuffledOrder(SourceParts parts, int64_t seed) : parts_(std::move(parts)), seed_(seed) {}

  Status CountSplits(int64_t* count) override {
    TFEXT_RETURN_IF_ERROR(parts_.table.Load(parts_.progress));
    *count = (parts_.order.Used(parts_.table.size()) + kSplitSize - 1) / kSplitSize;
    return {};
  }

  void Begin(const Split& split) override {
    permutation_ = Permutation(parts_.table.size(), seed_, split.epoch);
    first_ = next_ = split.index * kSplitSize;
    end_ = std::min(next_ + kSplitSize, parts_.order.Used(parts_.table.size()));
  }

  Step Fill(int64_t limit, Fault* fault) override {
    for (; rows() < limit; ++next_) {
      if (next_ >= end_) return Step::kEnd;
      if (!parts_.order.shard.Owns(next_)) continue;
      const auto position = static_cast<int64_t>(permutation_(next_));
      if (!parts_.collector.AddFrom(&parts_.table, parts_.table.Locate(position), fault)) {
        ++next_;
        return Step::kFault;
      }
    }
    return Step::kItem;
  }

  int64_t rows() const override { return static_cast<int64_t>(parts_.collector.batch().rows()); }
  void Clear() override { parts_.collector.Clear(); }

  void Save(std::string* state) const override {
    Append(next_, state);
    Append(permutation_.size(), state);
  }

  Status Restore(Cursor* state) override {
    next_ = state->Read<int64_t>();
    if (state->Read<uint64_t>() == permutation_.size() && next_ >= first_) return {};
    return FailedPrecondition("the number of records has changed since the checkpoint was made");
  }

 private:
  // Checkpoints depend on this.
  static constexpr int64_t kSplitSize = 1024;

  SourceParts parts_;
  int64_t seed_;
  Permutation permutation_{0, 0, 0};
  int64_t first_ = 0;
  int64_t next_ = 0;
  int64_t end_ = 0;
};

}  // namespace

int64_t ListedRecords(const RecordFiles& files) {
  int64_t total = 0;
  for (const int64_t count : files.counts) {
    if (count == kUnknownCount) return kUnknownCount;
    total += count;
  }
  return total;
}

std::unique_ptr<RowSource> MakeRecordSource(const RecordFiles* files, RecordTable* table,
                                            const RecordOrder& order, const Progress& progress,
                                            RecordCollector* collector) {
  SourceParts parts{*files, *table, order, progress, *collector};
  if (order.seed) return std::make_unique<ShuffledOrder>(std::move(parts), *order.seed);
  return std::make_unique<StoredOrder>(std::move(parts));
}

}  // namespace tfext
