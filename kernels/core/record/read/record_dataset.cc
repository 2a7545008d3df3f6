#include "kernels/core/record/read/record_dataset.h"

#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/record/manifest/record_names.h"
#include "kernels/core/record/parse/schema_options.h"
#include "kernels/core/record/read/record_sources.h"

namespace tfext::record {
namespace {

class RecordDataset final : public engine::Dataset {
 public:
  explicit RecordDataset(Options& options) : Dataset("RecordDataset", options), fields_(options) {
    origin_ = static_cast<SchemaOrigin>(
        options.Choice("schema_origin", {"stated", "guessed_keys", "guessed"}));
    // Python has looked at the files if their names were known, and then says what it found.
    has_length_ = options.Flag("has_length");
    files_.index_paths = options.Texts("index_paths");
    if (const auto* counts = options.Get("counts").As<Value::List>()) {
      for (const Value& count : *counts) {
        files_.counts.push_back(options.CheckInteger("a count", count, {kUnknownCount}));
      }
    }
  }

  std::vector<batch::OutputSpec> Outputs(bool single) const override {
    return fields_.Outputs(single);
  }

  Status Resolve(const io::FileSystem& files, Reporter*, std::vector<std::string>* names) override {
    std::vector<NamedFile> found;
    TFEXT_RETURN_IF_ERROR(ResolveRecordNames(files, *names, IsRecordFile, &found));
    names->clear();
    files_.counts.clear();
    files_.index_paths.assign(found.size(), "");
    for (const NamedFile& file : found) {
      names->push_back(file.path);
      files_.counts.push_back(file.part != nullptr ? file.part->records : kUnknownCount);
    }
    return {};
  }

  std::unique_ptr<engine::Source> NewSource(const engine::SourceContext& context) const override {
    const auto seed = settings().shuffle ? std::optional(settings().seed) : std::nullopt;
    return NewRecordSource(context, {&files_, &table_, &fields_.schema(context.single), origin_,
                                     seed, has_equal_shards()});
  }

  Status Gather(const std::vector<int64_t>& positions, bool single, const Workers& workers,
                batch::BatchSink* sink) const override {
    TFEXT_RETURN_IF_ERROR(table_.Load(nullptr));
    RecordCollector collector(&files_, &fields_.schema(single), origin_, nullptr);
    for (size_t i = 0; i < positions.size(); ++i) {
      // Not OutOfRange, which tf.data would take for the end of the data.
      if (positions[i] < 0 || positions[i] >= table_.size()) {
        return InvalidArgument("indices[", i, "] is ", positions[i], ", and the dataset has ",
                               table_.size(), " records");
      }
      const RecordTable::Location location = table_.Locate(positions[i]);
      TFEXT_RETURN_IF_ERROR(table_.CheckNumbering(location));
      engine::Fault fault;
      if (!collector.AddFrom(&table_, location, &fault)) return fault.status;
    }
    return collector.batch().Write(single, workers, sink);
  }

  Status Parse(const std::vector<std::string_view>& rows, bool single, const Workers& workers,
               batch::BatchSink* sink) const override {
    RecordBatch records(&fields_.schema(single));
    for (const std::string_view row : rows) {
      const Status status = records.Add(row);
      if (!status.ok()) return status.Within("record ", records.rows(), ": ");
    }
    return records.Write(single, workers, sink);
  }

 private:
  bool has_equal_shards() const {
    return settings().batching.drop_remainder && settings().shard.count > 1;
  }

  Status Opened() override {
    files_.files = &files();
    files_.reporter = reporter();
    files_.paths = paths();
    if (files_.counts.size() == paths().size() && files_.index_paths.size() == paths().size()) {
      return {};
    }
    return InvalidArgument("the options do not fit the number of files");
  }

  std::optional<int64_t> CountRows() const override {
    const int64_t total = ListedRecords(files_);
    if (!has_length_ || total == kUnknownCount) return std::nullopt;
    return has_equal_shards() ? total - total % settings().shard.count : total;
  }

  SchemaOptions fields_;
  SchemaOrigin origin_;
  bool has_length_;
  RecordFiles files_;
  // Loaded on first use, and shared by the passes.
  mutable RecordTable table_{&files_};
};

}  // namespace

std::unique_ptr<engine::Dataset> NewRecordDataset(Options& options) {
  return std::make_unique<RecordDataset>(options);
}

}  // namespace tfext::record
