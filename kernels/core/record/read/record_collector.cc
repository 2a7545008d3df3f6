#include "kernels/core/record/read/record_collector.h"

#include <algorithm>
#include <utility>

#include "kernels/core/io/fetchers.h"

namespace tfext::record {

RecordCollector::RecordCollector(const RecordFiles* files, const Schema* schema,
                                 SchemaOrigin origin, io::Progress progress)
    : files_(*files),
      schema_(*schema),
      origin_(origin),
      progress_(std::move(progress)),
      batch_(schema, origin == SchemaOrigin::kGuessed) {}

void RecordCollector::Attach(Workers workers, batch::BatchSink* sink) {
  workers_ = std::move(workers);
  // Each read of a URL is a request, so a record is better fetched whole.
  if (std::none_of(files_.paths.begin(), files_.paths.end(), io::IsUrl)) sink_ = sink;
  is_remote_ = io::AnyIsRemote(files_.paths);
}

void RecordCollector::KeepWholeRecords() {
  sink_ = nullptr;
  batch_.ListRecords();
}

bool RecordCollector::AddCopy(std::string_view record, const std::function<std::string()>& place,
                              engine::Fault* fault) {
  char* const copy = arena_.Allocate(record.size());
  record.copy(copy, record.size());
  if (Add({copy, record.size()}, place, fault)) return true;
  arena_.Release(record.size());
  return false;
}

bool RecordCollector::AddFrom(RecordTable* table, const RecordTable::Location& location,
                              engine::Fault* fault) {
  const size_t size = table->StoredSize(location);
  std::string_view record;
  Status status = table->Read(location, arena_.Allocate(size), &record);
  if (status.ok() && Add(record, [&] { return table->Place(location); }, fault)) return true;
  if (!status.ok()) *fault = engine::Fault::OfReading(std::move(status), "");
  fault->path = files_.paths[location.file];
  arena_.Release(size);
  return false;
}

size_t RecordCollector::RoundSize(size_t limit) const {
  return std::min(round_size_, limit - batch_.rows());
}

size_t RecordCollector::AddMany(const std::vector<Extent>& extents, const OpenFile& open,
                                size_t limit) {
  if (extents.empty() || (progress_ && !progress_(extents[0].offset).ok())) return 0;
  std::vector<Landing> landings;
  if (sink_ != nullptr) landings = batch_.PrepareLandings(limit, sink_);
  size_t bytes = 0;
  for (const Extent& extent : extents) bytes += extent.size;
  const size_t added =
      ReadRound(extents, open, landings, workers_, is_remote_, arena_.Allocate(bytes), &batch_);
  for (size_t i = 0; i < added; ++i) bytes -= extents[i].size;
  arena_.Release(bytes);
  constexpr size_t kLargestRound = 1024;
  round_size_ = added < extents.size() ? 1 : std::min(2 * round_size_, kLargestRound);
  return added;
}

void RecordCollector::Clear() {
  batch_.Clear();
  arena_.Clear();
}

bool RecordCollector::Add(std::string_view record, const std::function<std::string()>& place,
                          engine::Fault* fault) {
  const Status status = batch_.Add(record);
  if (status.ok()) return true;
  const std::optional<std::string> better =
      origin_ == SchemaOrigin::kStated ? std::nullopt : BetterSchema(record);
  // If the guess was wrong, the record is good, and skipping it would lose data.
  fault->skippable = !better;
  fault->status =
      InvalidArgument(place(), ": ", status.message(),
                      better ? ". The schema was guessed from other records; pass schema=" + *better
                             : std::string("; 1 record lost"));
  return false;
}

std::optional<std::string> RecordCollector::BetterSchema(std::string_view record) {
  if (!inferrer_) {
    std::set<std::string, std::less<>> keys;
    if (origin_ == SchemaOrigin::kGuessedKeys) {
      for (const FieldSpec& field : schema_) keys.insert(field.key);
    }
    inferrer_.emplace(std::move(keys));
    // A far larger sample than the guess had, so that one correction is usually the last.
    SampleOptions sample;
    sample.max_records = 2000000;
    sample.max_bytes = int64_t{2} << 30U;
    sample.skip_bad_records = true;
    SampleFaults faults;
    // What cannot be read now is reported when its turn comes.
    static_cast<void>(
        SampleRecords(*files_.files, files_.paths, sample, progress_, &*inferrer_, &faults));
  }
  Schema better;
  if (!inferrer_->Add(record).ok()) return std::nullopt;
  if (!inferrer_->Result(&better).ok()) {
    return "... with a default for each scalar that some records lack";
  }
  Schema ours = schema_;
  std::stable_sort(ours.begin(), ours.end(), [](const FieldSpec& a, const FieldSpec& b) {
    return std::pair(a.key, a.name) < std::pair(b.key, b.name);
  });
  std::string source = PythonSource(better);
  if (source == PythonSource(ours)) return std::nullopt;
  return source;
}

}  // namespace tfext::record
