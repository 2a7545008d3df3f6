#include "kernels/core/record/read/record_sources.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/core/engine/file_source.h"
#include "kernels/core/engine/shuffled_source.h"
#include "kernels/core/io/fetchers.h"
#include "kernels/core/record/framing/record_reader.h"

namespace tfext::record {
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

// A source of either order, whose rows are in a collector.
template <typename Order>
class Collecting : public Order {
 public:
  template <typename... Arguments>
  Collecting(const engine::SourceContext& context, const RecordReading& reading,
             const Arguments&... arguments)
      : Order(arguments...),
        context_(context),
        reading_(reading),
        fetchers_(io::FetchersFor(reading.files->paths, context.workers)),
        collector_(reading.files, reading.schema, reading.origin, context.progress) {
    collector_.Attach(fetchers_, context.sink);
  }

  RecordCollector* collector() { return &collector_; }

  int64_t rows() const final { return static_cast<int64_t>(collector_.batch().rows()); }
  void Clear() final { collector_.Clear(); }
  Status Emit(batch::BatchSink* sink) final {
    return collector_.batch().Write(context_.single, context_.workers, sink);
  }

 protected:
  const engine::SourceContext context_;
  const RecordReading reading_;
  const Workers fetchers_;
  RecordCollector collector_;
  Plan plan_;
};

class StoredOrder : public Collecting<engine::FileSource<RecordReader>> {
 public:
  StoredOrder(const engine::SourceContext& context, const RecordReading& reading)
      : Collecting(context, reading, context) {
    if (reading.subset != nullptr && reading.subset->key() != nullptr) {
      key_draws_.emplace(reading.subset->key());
    }
  }

  Status CountSplits(int64_t* count) override {
    if (reading_.bounds.multiple > 1 && total_ == kUnknownCount) {
      int64_t total = ListedRecords(*reading_.files);
      if (reading_.subset != nullptr) {
        TFEXT_RETURN_IF_ERROR(reading_.subset->Load(context_.progress));
        total = static_cast<int64_t>(reading_.subset->members().size());
      } else if (total == kUnknownCount) {
        TFEXT_RETURN_IF_ERROR(reading_.table->Load(context_.progress, fetchers_));
        total = reading_.table->size();
      }
      total_ = total;
    }
    return FileSource::CountSplits(count);
  }

  void Begin(const engine::Split& split) override {
    FileSource::Begin(split);
    start_ = reading_.bounds.Start(split.epoch);
    if (total_ != kUnknownCount) used_ = reading_.bounds.End(split.epoch, total_);
    if (reading_.subset != nullptr) file_key_ = engine::Subset::FileKey(path());
  }

 private:
  static constexpr int64_t kAll = INT64_MAX;
  // From this size on, records are not worth passing through the reader's window.
  static constexpr size_t kLargeRecord = size_t{32} << 10U;

  bool IsDrawn(int64_t record) const {
    return reading_.subset == nullptr ||
           reading_.subset->range().Holds(engine::Subset::DrawOfRow(file_key_, record));
  }

  // False if the next record must be read in the ordinary way.
  bool AddLargeRecords(RecordReader& reader, int64_t limit) {
    plan_.Start(collector_.RoundSize(limit));
    uint64_t offset = reader.input().offset();
    for (int64_t place = ordinal(); place < used_ && !plan_.IsFull(); ++place) {
      const std::optional<size_t> size = reader.PeekSize(offset);
      if (!size) break;
      if (place >= start_ && context_.shard.Owns(place)) plan_.Add({0, offset, *size}, place);
      offset += *size;
    }
    const auto open = [&reader](size_t) {
      return std::shared_ptr<const io::File>(std::shared_ptr<void>(), &reader.input().file());
    };
    const size_t added = collector_.AddMany(plan_.extents, open, limit);
    if (added == 0) return large_ = false;
    const Extent& last = plan_.extents[added - 1];
    const int64_t end = plan_.places[added - 1] + 1;
    reader.PassRecords(end - ordinal(), last.offset, last.size);
    while (ordinal() < end) CountElement();
    large_ = plan_.bytes >= kLargeRecord * plan_.extents.size();
    return true;
  }

  Step FillFrom(RecordReader& reader, int64_t limit, engine::Fault* fault) override {
    const std::function<std::string()> place = [&reader] { return reader.LastPlace(); };
    reader.DecompressAheadOn(context_.workers);
    while (rows() < limit) {
      if (large_ && AddLargeRecords(reader, limit)) continue;
      bool is_member = key_draws_ || IsDrawn(reader.count());
      const bool ours = is_member && OwnsNext() && ordinal() >= start_ && ordinal() < used_;
      std::string_view record;
      Status status;
      const Step step = reader.Next(ours || key_draws_ ? &record : nullptr, &status);
      if (step == Step::kEnd) {
        // A file cut between two records shows only here.
        const int64_t listed = reading_.files->counts[file_index()];
        if (listed == kUnknownCount || listed == reader.count()) return step;
        return EndWithFault(reading_.files->WrongCount(file_index(), reader.count()), fault);
      }
      double draw = 0;
      if (step == Step::kItem && key_draws_) {
        status = key_draws_->Draw(record, &draw);
        is_member = !status.ok() || reading_.subset->range().Holds(draw);
      }
      if (is_member) CountElement();
      if (step == Step::kFault) {
        *fault = engine::Fault::OfReading(std::move(status), path());
        return step;
      }
      if (ours && !status.ok()) {
        *fault = BadKey(status, place(), path());
        return Step::kFault;
      }
      if (ours && is_member && !collector_.AddCopy(record, place, fault)) {
        fault->path = path();
        return Step::kFault;
      }
      large_ = record.size() >= kLargeRecord && reading_.subset == nullptr;
    }
    return Step::kItem;
  }

  Status ExplainUnopened(Status status) const override {
    return reading_.files->ExplainUnopened(file_index(), std::move(status));
  }

  // The records of an epoch, if they had to be counted, and the places that are read of this one.
  int64_t total_ = kUnknownCount;
  int64_t start_ = 0;
  int64_t used_ = kAll;
  uint64_t file_key_ = 0;
  std::optional<KeyDraws> key_draws_;
  // Whether the last records were large.
  bool large_ = false;
};

class ShuffledOrder : public Collecting<engine::ShuffledSource> {
 public:
  ShuffledOrder(const engine::SourceContext& context, const RecordReading& reading, int64_t seed)
      : Collecting(context, reading, context.shard, seed, reading.bounds), table_(*reading.table) {}

 private:
  Status CountRows(int64_t* count) override {
    TFEXT_RETURN_IF_ERROR(table_.Load(context_.progress, fetchers_));
    RecordSubset* const subset = reading_.subset;
    if (subset != nullptr) TFEXT_RETURN_IF_ERROR(subset->Load(context_.progress));
    *count = subset != nullptr ? static_cast<int64_t>(subset->members().size()) : table_.size();
    return {};
  }

  RecordSubset::Member At(int64_t position) const {
    if (reading_.subset != nullptr) return reading_.subset->members()[position];
    return {table_.Locate(position), false};
  }

  size_t RoundSize(int64_t limit) const override { return collector_.RoundSize(limit); }

  size_t AddMany(const std::vector<int64_t>& positions, int64_t limit) override {
    plan_.Start(positions.size());
    for (size_t i = 0; !plan_.IsFull(); ++i) {
      const RecordSubset::Member member = At(positions[i]);
      const std::optional<Extent> extent = table_.ExtentOf(member.location);
      if (!extent || member.is_faulty) break;
      plan_.Add(*extent, positions[i]);
    }
    const auto open = [this](size_t number) {
      std::shared_ptr<io::File> file;
      return table_.OpenFile(number, &file).ok() ? file : nullptr;
    };
    return collector_.AddMany(plan_.extents, open, limit);
  }

  bool AddOne(int64_t position, engine::Fault* fault) override {
    return AddMember(reading_, At(position), &collector_, fault);
  }

  RecordTable& table_;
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

bool AddMember(const RecordReading& reading, const RecordSubset::Member& member,
               RecordCollector* collector, engine::Fault* fault) {
  RecordTable& table = *reading.table;
  if (member.is_faulty) {
    std::string bytes(table.StoredSize(member.location), '\0');
    std::string_view record;
    // If it is damaged, the collector says so.
    if (table.Read(member.location, bytes.data(), &record).ok()) {
      double draw = 0;
      Status status = KeyDraws(reading.subset->key()).Draw(record, &draw);
      if (status.ok()) status = InvalidArgument("subset_by: it was lost behind damage");
      *fault =
          BadKey(status, table.Place(member.location), reading.files->paths[member.location.file]);
      return false;
    }
  }
  return collector->AddFrom(&table, member.location, fault);
}

RecordSource NewRecordSource(const engine::SourceContext& context, const RecordReading& reading) {
  const auto made = [](auto source) -> RecordSource {
    RecordCollector* const collector = source->collector();
    return {std::move(source), collector};
  };
  if (reading.seed) return made(std::make_unique<ShuffledOrder>(context, reading, *reading.seed));
  return made(std::make_unique<StoredOrder>(context, reading));
}

}  // namespace tfext::record
