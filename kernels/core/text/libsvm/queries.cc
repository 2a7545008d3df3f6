#include "kernels/core/text/libsvm/queries.h"

#include <algorithm>
#include <utility>

#include "kernels/core/text/scan/numbers.h"
#include "kernels/core/text/scan/tokenizer.h"

namespace tfext::text {

Status Queries::ReadSizes(const io::FileSystem& files, const std::string& path) {
  Sizes sizes = {path, 0, {}};
  if (!sizes_.empty()) {
    sizes.first_query = sizes_.back().first_query + static_cast<int64_t>(sizes_.back().ends.size());
  }
  TextInput input;
  TFEXT_RETURN_IF_ERROR(input.Open(files, path, "", nullptr));
  RowCutter cutter(&input);
  for (RowCutter::Row row; cutter.Find(&row); cutter.Pass(row), row = {}) {
    const std::string_view text = Unpadded(row.text);
    if (text.empty() && !row.too_long) continue;
    int32_t size = 0;
    if (ParseNumber(text, &size) != NumberError::kNone || size < 0) {
      return InvalidArgument(path, ": line ", cutter.line(), ": ", Quoted(text),
                             " is not a number of rows; a query file has one such on each line");
    }
    sizes.ends.push_back(sizes.rows() + size);
  }
  sizes_.push_back(std::move(sizes));
  return input.status().Within(path, ": ");
}

void Queries::Add(int64_t file, int64_t first, size_t count, Block* block) const {
  Column& keys = block->columns.emplace_back();
  auto* qid = reinterpret_cast<int64_t*>(block->columns[qid_column_].values.data());
  const std::vector<Block::BadRow> unparsed = std::exchange(block->bad_rows, {});
  auto bad = unparsed.begin();
  for (size_t row = 0; row < count; ++row) {
    if (bad != unparsed.end() && bad->row == row) {
      block->bad_rows.push_back(*bad++);
      continue;
    }
    Status status;
    if (!sizes_.empty()) {
      const auto& [path, first_query, ends] = sizes_[file];
      const auto query = std::upper_bound(ends.begin(), ends.end(), first + int64_t(row));
      *qid = first_query + (query - ends.begin());
      if (query == ends.end()) {
        status = InvalidArgument("byte 0: the queries of ", path, " end after ",
                                 sizes_[file].rows(), " rows");
      }
    } else if (*qid == -1) {
      status = InvalidArgument("byte 0: the row has no qid; for a file of group sizes, see",
                               " query_file=");
    }
    if (!status.ok()) block->bad_rows.push_back({row, std::move(status), true});
    *keys.ExtendValues<uint64_t>(1) = KeyOf(Cat(*qid++));
  }
}

Status Queries::CheckCount(int64_t file, int64_t rows) const {
  if (sizes_.empty() || rows >= sizes_[file].rows()) return {};
  return InvalidArgument("the file has ", rows, " rows, but the queries of ", sizes_[file].path,
                         " have ", sizes_[file].rows());
}

}  // namespace tfext::text
