#include "kernels/core/record/record_sources.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/core/base/file_source.h"
#include "kernels/core/record/permutation.h"
#include "kernels/core/record/record_reader.h"

namespace tfext {
namespace {

// A round of reads cannot be cancelled, so it ends here.
constexpr size_t kRoundBytes = size_t{64} << 20U;

// Records for RecordCollector::AddMany(), and their places in the epoch.
struct Plan {
  void Start(size_t most) {
    extents.clear();
    places.clear();
    wanted = most;
    bytes = 0;
  }

  void Add(const Extent& extent, int64_t place) {
    extents.push_back(extent);
    places.push_back(place);
    bytes += extent.size;
  }

  bool IsFull() const { return extents.size() >= wanted || bytes >= kRoundBytes; }

  std::vector<Extent> extents;
  std::vector<int64_t> places;
  size_t wanted = 0;
  size_t bytes = 0;
};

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
  // From this size on, records are not worth passing through the reader's window.
  static constexpr size_t kLargeRecord = size_t{32} << 10U;

  // False if the next record must be read in the ordinary way.
  bool AddLargeRecords(RecordReader& reader, int64_t limit) {
    plan_.Start(parts_.collector.RoundSize(limit));
    uint64_t offset = reader.input().offset();
    for (int64_t place = ordinal(); place < used_ && !plan_.IsFull(); ++place) {
      const std::optional<size_t> size = reader.PeekSize(offset);
      if (!size) break;
      if (parts_.order.shard.Owns(place)) plan_.Add({0, offset, *size}, place);
      offset += *size;
    }
    const auto open = [&reader](size_t) {
      return std::shared_ptr<const File>(std::shared_ptr<void>(), &reader.input().file());
    };
    const size_t added = parts_.collector.AddMany(plan_.extents, open, limit);
    if (added == 0) return large_ = false;
    const Extent& last = plan_.extents[added - 1];
    const int64_t end = plan_.places[added - 1] + 1;
    reader.PassRecords(end - ordinal(), last.offset, last.size);
    while (ordinal() < end) CountElement();
    large_ = plan_.bytes >= kLargeRecord * plan_.extents.size();
    return true;
  }

  Step FillFrom(RecordReader& reader, int64_t limit, Fault* fault) override {
    const std::function<std::string()> place = [&reader] { return reader.LastPlace(); };
    while (rows() < limit) {
      if (large_ && AddLargeRecords(reader, limit)) continue;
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
      large_ = record.size() >= kLargeRecord;
    }
    return Step::kItem;
  }

  Status ExplainUnopened(Status status) const override {
    return parts_.files.ExplainUnopened(file_index(), std::move(status));
  }

  SourceParts parts_;
  int64_t used_ = kAll;
  // Whether the last records were large.
  bool large_ = false;
  Plan plan_;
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
    while (rows() < limit) {
      while (next_ < end_ && !parts_.order.shard.Owns(next_)) ++next_;
      if (next_ >= end_) return Step::kEnd;
      if (AddRound(limit)) continue;
      if (!parts_.collector.AddFrom(&parts_.table, LocationAt(next_++), fault)) return Step::kFault;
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

  RecordTable::Location LocationAt(int64_t place) const {
    return parts_.table.Locate(static_cast<int64_t>(permutation_(place)));
  }

  // False if the next record must be read in the ordinary way.
  bool AddRound(int64_t limit) {
    plan_.Start(parts_.collector.RoundSize(limit));
    for (int64_t place = next_; place < end_ && !plan_.IsFull(); ++place) {
      if (!parts_.order.shard.Owns(place)) continue;
      const std::optional<Extent> extent = parts_.table.ExtentOf(LocationAt(place));
      if (!extent) break;
      plan_.Add(*extent, place);
    }
    const auto open = [this](size_t number) {
      std::shared_ptr<File> file;
      return parts_.table.OpenFile(number, &file).ok() ? file : nullptr;
    };
    const size_t added = parts_.collector.AddMany(plan_.extents, open, limit);
    if (added > 0) next_ = plan_.places[added - 1] + 1;
    return added > 0;
  }

  SourceParts parts_;
  int64_t seed_;
  Permutation permutation_{0, 0, 0};
  int64_t first_ = 0;
  int64_t next_ = 0;
  int64_t end_ = 0;
  Plan plan_;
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
