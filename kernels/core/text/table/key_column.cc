#include "kernels/core/text/table/key_column.h"

#include <memory>
#include <utility>
#include <vector>

#include "kernels/core/text/input/parsed_blocks.h"

namespace tfext::text {
namespace {

class KeyReader final : public ColumnReader {
 public:
  void Read(Tile& tile, const std::vector<size_t>& positions, Column* column) override {
    tile.CheckEncoding(positions);
    const CellRun cells = tile.Cells(positions[0]);
    auto* const keys = column->ExtendValues<uint64_t>(cells.count);
    for (size_t i = 0; i < cells.count; ++i) keys[i] = KeyOf(cells[i]);
  }
};

}  // namespace

std::optional<size_t> AddKeyColumn(Options& options, const char* name, TableOptions* table) {
  const Value& source = options.Get(name);
  if (source.is_none()) return std::nullopt;
  if (source.As<std::string>() != nullptr) {
    const auto* header = options.Get("header").As<bool>();
    if (header != nullptr && !*header) {
      options.Fail(name, "=", source.Repr(), " needs a header; without one, give a position");
    }
    table->header = true;
  } else if (source.As<int64_t>() == nullptr) {
    options.FailType(name, "a column's name or position", source);
  }
  const Value as_text = Value::Dict{{"kind", "text"}, {"source", source}};
  Options reader(as_text);
  ColumnSpec spec(reader);
  options.Check(reader.status().Within(name, ": "));
  spec.output.type = batch::Type::kUint64;
  spec.keeps_spaces = false;
  spec.new_reader = [](const CellStyle&) { return std::make_unique<KeyReader>(); };
  table->columns.push_back(std::move(spec));
  return table->columns.size() - 1;
}

}  // namespace tfext::text
