#include "kernels/dataset/released_ops.h"

#include <initializer_list>
#include <string>
#include <utility>

#include "kernels/core/base/bytes.h"

namespace tfext {
namespace {

// TensorFlow has checked the attributes' types. A list that is too short gives None, which the core
// then refuses.
class Translation {
 public:
  Translation(const Value& attributes, Value::Dict options)
      : attributes_(attributes), options_(std::move(options)) {}

  Value Of(std::string_view op) {
    if (EndsWith(op, "Dataset")) AddFileOptions();
    if (op == "TfExt>PcapDataset") AddPackets();
    if (op == "TfExt>FlowDataset") AddFlows();
    if (op == "TfExt>RtpAudioDataset") AddAudio();
    if (op == "TfExt>TableDataset") AddTable();
    if (op == "TfExt>LibsvmDataset" || op == "TfExt>ParseLibsvm") AddLibsvm();
    if (op == "TfExt>RecordDataset") AddRecordOrder();
    if (op == "TfExt>RecordDataset" || op == "TfExt>ParseRecords") AddSchema();
    return std::move(options_);
  }

 private:
  static bool Same(const Value& a, const Value& b) { return a.Repr() == b.Repr(); }
  static Value NoneFor(const Value& value, const Value& none) {
    return Same(value, none) ? Value() : value;
  }
  // None for "auto", and else whether the word is `yes`.
  static Value Tristate(const Value& word, const char* automatic, const char* yes) {
    return Same(word, automatic) ? Value() : Value(Same(word, yes));
  }

  const Value& Get(const char* name) const { return *attributes_.Find(name); }
  size_t Count(const char* name) const { return Get(name).As<Value::List>()->size(); }
  Value Item(const char* name, size_t index) const {
    return index < Count(name) ? (*Get(name).As<Value::List>())[index] : Value();
  }

  void Set(const char* name, Value value) { options_.emplace_back(name, std::move(value)); }
  void Copy(std::initializer_list<const char*> names) {
    for (const char* name : names) Set(name, Get(name));
  }
  void CopyUnless(const char* name, const Value& none) { Set(name, NoneFor(Get(name), none)); }
  void CopyTimeout(const char* name) {
    const int64_t nanoseconds = *Get(Cat(name, "_ns").c_str()).As<int64_t>();
    Set(name, nanoseconds == INT64_MAX ? Value() : Value(static_cast<double>(nanoseconds) / 1e9));
  }

  void AddFileOptions() {
    Copy({"batch_size", "drop_remainder", "on_error"});
    Set("shard", Value::List{Get("shard_index"), Get("shard_count")});
  }

  void AddCapture(const char* source) {
    Set("source", source);
    Copy({"filter", "tunnels"});
    CopyUnless("max_wait_ms", int64_t{-1});
    // The one list that is not sorted stands for the pair that PcapDataset gives by default.
    CopyUnless("fields", Value::List{"timestamp", "data"});
  }

  void AddPackets() { AddCapture("packets"); }

  void AddFlows() {
    AddCapture("flows");
    Copy({"per_file", "max_flows", "first_packets", "first_bytes", "start", "mask"});
    CopyTimeout("idle_timeout");
    CopyTimeout("active_timeout");
  }

  void AddAudio() {
    AddCapture("audio");
    Copy({"per_file", "reorder_ms", "max_gap_ms", "max_streams", "payload_types"});
    CopyUnless("chunk_ms", int64_t{0});
    CopyTimeout("idle_timeout");
  }

  void AddLibsvm() {
    Set("source", "libsvm");
    Copy({"index_base", "multilabel", "ffm", "duplicates", "dtype"});
    CopyUnless("max_id", int64_t{-1});
  }

  void AddTable() {
    Set("source", "table");
    Copy({"header", "skip_lines", "missing", "encoding", "check_utf8", "max_bytes"});
    for (const char* name : {"delimiter", "quote", "decimal", "thousands"}) CopyUnless(name, "");
    CopyUnless("blank_rows", "auto");
    Set("strip", Tristate(Get("strip"), "auto", "yes"));
    Value::List columns;
    for (size_t i = 0, source = 0; i < Count("kinds"); ++i) columns.push_back(Column(i, &source));
    Set("columns", std::move(columns));
  }

  // `*source` counts the sources of all columns.
  Value Column(size_t i, size_t* source) const {
    Value::List sources;
    const Value count = Item("source_counts", i);
    while (!count.is_none() && static_cast<int64_t>(sources.size()) < *count.As<int64_t>() &&
           *source < Count("source_positions")) {
      const Value position = Item("source_positions", *source);
      sources.push_back(Same(position, int64_t{-1}) ? Item("source_names", *source) : position);
      ++*source;
    }
    const Value kind = Item("kinds", i);
    const Value layout = Item("layouts", i);
    const Value size = Item("sizes", i);
    const Value marks = Item("list_delimiters", i);
    const std::string delimiters = marks.is_none() ? "" : *marks.As<std::string>();
    const bool is_one = !Same(layout, "stacked") && sources.size() == 1;
    Value::Dict column = {{"kind", kind}, {"source", is_one ? sources[0] : Value(sources)}};
    const auto add = [&column](const Value::Dict& more) {
      column.insert(column.end(), more.begin(), more.end());
    };
    if (Same(kind, "number")) add({{"dtype", Item("dtypes", i)}});
    if (Same(kind, "number") || Same(kind, "hex")) add({{"default", Item("defaults", i)}});
    if (Same(kind, "hashed")) add({{"num_buckets", size}});
    if (Same(kind, "ids") || Same(kind, "key_values")) {
      add({{"max_id", NoneFor(size, int64_t{-1})},
           {"delimiter", delimiters},
           {"layout", Same(layout, "ragged_pairs") ? "ragged" : layout},
           {"dtype", Item("dtypes", i)},
           {"duplicates", Item("modes", i)}});
    }
    if (Same(kind, "keys")) {
      add({{"key", Item("modes", i)},
           {"num_buckets", NoneFor(size, int64_t{0})},
           {"delimiter", delimiters.substr(0, 1)},
           {"kv_delim", delimiters.substr(delimiters.empty() ? 0 : 1)}});
    }
    return column;
  }

  void AddRecordOrder() {
    Copy({"schema_origin", "has_length", "shuffle", "seed", "first_epoch"});
    CopyUnless("epochs", int64_t{-1});
  }

  void AddSchema() {
    Set("source", "records");
    Copy({"pad_to_multiple"});
    Value::List schema;
    Value::Dict pad_shapes;
    bool pads = !Same(Get("pad_to_multiple"), int64_t{1});
    bool has_shapes = false;
    for (size_t i = 0; i < Count("names"); ++i) {
      schema.emplace_back(
          Value::Dict{{"name", Item("names", i)},
                      {"key", Item("keys", i)},
                      {"dtype", Item("dtypes", i)},
                      {"shape", Item("shapes", i)},
                      {"encoding", Item("encodings", i)},
                      {"sequence", Tristate(Item("sections", i), "any", "feature_lists")},
                      {"default", Item("defaults", i)}});
      pad_shapes.emplace_back(*Item("names", i).As<std::string>(), Item("pad_shapes", i));
      has_shapes |= Same(Item("layouts", i), "padded_with_shapes");
      pads |= Same(Item("layouts", i), "padded") || !Same(Item("pad_shapes", i), Item("shapes", i));
    }
    Set("schema", std::move(schema));
    Set("pad", pads || has_shapes ? Value(std::move(pad_shapes)) : Value(false));
    Set("shapes", has_shapes);
  }

  const Value& attributes_;
  Value::Dict options_;
};

}  // namespace

Value OptionsOfReleasedOp(std::string_view op, const Value& attributes, Value::Dict more) {
  return Translation(attributes, std::move(more)).Of(op);
}

}  // namespace tfext
