// The queries of a ranking dataset: `qid:` in each row, or LightGBM's file of group sizes.

#ifndef KERNELS_CORE_TEXT_LIBSVM_QUERIES_H_
#define KERNELS_CORE_TEXT_LIBSVM_QUERIES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/text/input/text_blocks.h"

namespace tfext::text {

// Gives each row its query as its key, in a column behind all others.
class Queries final : public RowKeys {
 public:
  explicit Queries(size_t qid_column) : qid_column_(qid_column) {}

  // Reads the sizes for the next data file. Its rows then get their query's number as their qid,
  // counting from 0 through all files.
  Status ReadSizes(const io::FileSystem& files, const std::string& path);

  void Add(int64_t file, int64_t first, size_t count, Block* block) const override;
  Status CheckCount(int64_t file, int64_t rows) const override;

 private:
  struct Sizes {
    std::string path;
    int64_t first_query = 0;
    // How many rows the queries up to each have.
    std::vector<int64_t> ends;

    int64_t rows() const { return ends.empty() ? 0 : ends.back(); }
  };

  size_t qid_column_;
  std::vector<Sizes> sizes_;
};

}  // namespace tfext::text

#endif  // KERNELS_CORE_TEXT_LIBSVM_QUERIES_H_
