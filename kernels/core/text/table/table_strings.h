#ifndef KERNELS_CORE_TEXT_TABLE_TABLE_STRINGS_H_
#define KERNELS_CORE_TEXT_TABLE_TABLE_STRINGS_H_

#include <string_view>
#include <vector>

#include "kernels/core/text/rows/batch_writer.h"
#include "kernels/core/text/table/table_head.h"

namespace tfext::text {

// Parses a table's rows that are strings already, for parse_rows. Nothing is guessed, so that a row
// gives the same whatever batch it is in.
class TableStrings {
 public:
  // Reads the option `names`, the header's cells, which only parse_rows gives. `table` must outlive
  // this.
  TableStrings(Options& options, const TableOptions& table);

  // On failure, reports the first bad row.
  Status Parse(const std::vector<std::string_view>& rows, const WriteOptions& writing,
               const Workers& workers, batch::BatchSink* sink) const;

 private:
  const TableOptions& table_;
  TableHead head_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_TABLE_TABLE_STRINGS_H_
