#include "kernels/core/record/read/record_dataset.h"

#include "kernels/core/record/framing/record_reader.h"
#include "kernels/core/record/manifest/record_names.h"
#include "kernels/core/record/parse/schema_options.h"
#include "kernels/core/record/read/record_blocks.h"
#include "kernels/core/record/read/record_buckets.h"
#include "kernels/core/record/read/record_sources.h"

namespace tfext::record {
namespace {

class RecordDataset final : public engine::Dataset {
 public:
  explicit RecordDataset(Options& options)
      : Dataset("RecordDataset", options), fields_(options), blocks_(options, settings()) {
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
    shuffles_ = options.Flag("shuffle");
    block_kind_ = options.OptionalChoice("blocks", {"files", "runs"});
    if (!shuffles_) block_kind_.reset();
    start_at_ = options.Integer("start_at", {0});
    ReadSubset(options);
    ReadBuckets(options);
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
    const RecordReading reading = Reading(context.single);
    RecordSource records = block_kind_
                               ? NewRecordBlockSource(context, reading, blocks_, block_kind_ == 1U)
                               : NewRecordSource(context, reading);
    if (!bucket_column_) return std::move(records.source);
    return NewBucketedSource(context, reading.schema, std::move(records), *bucket_column_,
                             settings().batching.batch_size, settings().seed);
  }

  Status Gather(const std::vector<int64_t>& positions, bool single, const Workers& workers,
                batch::BatchSink* sink) const override {
    TFEXT_RETURN_IF_ERROR(table_.Load(nullptr));
    if (subset_) TFEXT_RETURN_IF_ERROR(subset_->Load(nullptr));
    const int64_t size = subset_ ? static_cast<int64_t>(subset_->members().size()) : table_.size();
    const RecordReading reading = Reading(single);
    RecordCollector collector(&files_, &fields_.schema(single), origin_, nullptr);
    for (size_t i = 0; i < positions.size(); ++i) {
      // Not OutOfRange, which tf.data would take for the end of the data.
      if (positions[i] < 0 || positions[i] >= size) {
        return InvalidArgument("indices[", i, "] is ", positions[i], ", and the dataset has ", size,
                               " records");
      }
      const RecordSubset::Member member =
          subset_ ? subset_->members()[positions[i]]
                  : RecordSubset::Member{table_.Locate(positions[i]), false};
      TFEXT_RETURN_IF_ERROR(table_.CheckNumbering(member.location));
      engine::Fault fault;
      if (!AddMember(reading, member, &collector, &fault)) return fault.status;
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
  void ReadSubset(Options& options) {
    Schema key = ReadFields(options, "subset_by");
    options.Check(CheckSchema(key));
    if (!key.empty() && options.ok()) {
      const TypeKind kind = key[0].dtype->kind;
      if (!key[0].shape.empty() || kind == TypeKind::kFloat || kind == TypeKind::kComplex) {
        options.Fail("subset_by must name one integer or string in each record, and ",
                     Value(key[0].name).Repr(), " is ", key[0].dtype->name, " ",
                     ShapeText(key[0].shape));
      }
    }
    if (!settings().subset.is_whole())
      subset_.emplace(settings().subset, std::move(key), &files_, &table_);
  }

  void ReadBuckets(Options& options) {
    if (options.Get("bucket_by").is_none()) return;
    const Schema& schema = fields_.schema(false);
    Options::Names names;
    for (const FieldSpec& field : schema) names.push_back(field.name);
    bucket_column_ = options.Choice("bucket_by", names);
    if (!options.ok()) return;
    if (schema[*bucket_column_].ragged_rank() == 0) {
      options.Fail("bucket_by must name a key whose size varies, and ",
                   Value(schema[*bucket_column_].name).Repr(), " is always ",
                   ShapeText(schema[*bucket_column_].shape));
    }
    if (settings().single || settings().batching.batch_size > INT32_MAX) {
      options.Fail("bucket_by needs a batch_size, of less than 2**31");
    }
  }

  RecordReading Reading(bool single) const {
    const engine::Settings& all = settings();
    return {
        &files_,
        &table_,
        &fields_.schema(single),
        origin_,
        shuffles_ ? std::optional(all.seed) : std::nullopt,
        {all.batching.drop_remainder ? all.shard.count : 1, all.batching.first_epoch, start_at_},
        subset_ ? &*subset_ : nullptr};
  }

  std::string OrderDescription() const override {
    std::string text;
    if (settings().shuffle && !shuffles_) text += " in stored order";
    if (block_kind_) text += Cat(blocks_.Description(), " ", *block_kind_);
    if (start_at_ > 0)
      text += Cat(" start_at ", start_at_, " of ", settings().batching.first_epoch);
    if (subset_ && subset_->key() != nullptr) text += " by " + subset_->key()->front().key;
    if (bucket_column_) {
      text += Cat(" buckets of ", settings().batching.batch_size, " by ",
                  fields_.schema(false)[*bucket_column_].key, " seed ", settings().seed);
    }
    return text;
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
    int64_t total = ListedRecords(files_);
    // The first epoch is shorter than the others, or the shards' shares differ between epochs.
    const bool varies = start_at_ > 0 || (block_kind_ && settings().shard.count > 1);
    if (!has_length_ || total == kUnknownCount || varies) return std::nullopt;
    if (subset_) {
      if (!WithoutThrowing([this] { return subset_->Load(nullptr); }).ok()) return std::nullopt;
      total = static_cast<int64_t>(subset_->members().size());
    }
    return Reading(false).bounds.End(0, total);
  }

  SchemaOptions fields_;
  engine::BlockOptions blocks_;
  // Set to shuffle in blocks: 0 for whole files, and 1 for runs of records.
  std::optional<size_t> block_kind_;
  bool shuffles_;
  int64_t start_at_;
  std::optional<size_t> bucket_column_;
  SchemaOrigin origin_;
  bool has_length_;
  RecordFiles files_;
  // Loaded on first use, and shared by the passes.
  mutable RecordTable table_{&files_};
  mutable std::optional<RecordSubset> subset_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewRecordDataset(Options& options) {
  return std::make_unique<RecordDataset>(options);
}

}  // namespace tfext::record
