#include "kernels/core/text/table/table_dataset.h"

#include "kernels/core/text/input/text_dataset.h"
#include "kernels/core/text/table/table.h"

namespace tfext::text {
namespace {

class TableDataset final : public TextDataset {
 public:
  explicit TableDataset(Options& options) : TextDataset("TableDataset", options), table_(options) {
    source_options_.encoding = options.Text("encoding");
    source_options_.writing.max_dense_bytes = options.Integer("max_bytes", {0}, INT64_MAX);
    source_options_.writing.dense_remedy = R"(use layout="sparse")";
  }

 private:
  Status Opened() override {
    table_.reporter = reporter();
    return {};
  }

  std::unique_ptr<TextFormat> NewFormat() const override { return NewTableFormat(table_); }

  TableOptions table_;
};

}  // namespace

std::unique_ptr<engine::Dataset> NewTableDataset(Options& options) {
  return std::make_unique<TableDataset>(options);
}

}  // namespace tfext::text
