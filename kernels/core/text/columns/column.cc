#include "kernels/core/text/columns/column.h"

#include "kernels/core/text/columns/inferred.h"

namespace tfext::text {

// Each reads the options of its kind and completes the spec.
using ColumnKind = void(Options& options, ColumnSpec* column);
ColumnKind NumberColumn, HexColumn, TextColumn, HashedColumn, IdsColumn, KeyValuesColumn,
    KeysColumn, BoolColumn, CategoryColumn, TimestampColumn, CellsColumn;

namespace {

constexpr std::pair<std::string_view, ColumnKind*> kKinds[] = {
    {"number", NumberColumn},         // number_column.cc
    {"hex", HexColumn},               // number_column.cc
    {"text", TextColumn},             // text_column.cc
    {"hashed", HashedColumn},         // hashed_column.cc
    {"ids", IdsColumn},               // list_column.cc
    {"key_values", KeyValuesColumn},  // list_column.cc
    {"keys", KeysColumn},             // keys_column.cc
    {"bool", BoolColumn},             // bool_column.cc
    {"category", CategoryColumn},     // category_column.cc
    {"timestamp", TimestampColumn},   // timestamp_column.cc
    {"cells", CellsColumn},           // text_column.cc
};

CellSource ReadSource(Options& options, const Value& source) {
  if (const auto* name = source.As<std::string>()) return {CellSource::kByName, *name};
  return {options.CheckInteger("a source that is not a name", source, {0, int64_t{1} << 31U}), ""};
}

}  // namespace

ColumnSpec::ColumnSpec(Options& options) {
  output.name = options.Text("name");
  const Value& source = options.Get("source");
  if (const auto* several = source.As<Value::List>()) {
    for (const Value& each : *several) sources.push_back(ReadSource(options, each));
    if (sources.empty()) options.Fail("source is empty");
    output.shape = {static_cast<int64_t>(sources.size())};
  } else {
    sources = {ReadSource(options, source)};
  }
  Options::Names names;
  for (const auto& kind : kKinds) names.push_back(kind.first);
  kKinds[options.Choice("kind", names)].second(options, this);
  if (options.Flag("inferred")) AdviseOnFaults(source.Repr(), options.Text("kind"), this);
}

}  // namespace tfext::text
