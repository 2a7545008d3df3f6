#ifndef KERNELS_CORE_RECORD_READ_RECORD_SUBSET_H_
#define KERNELS_CORE_RECORD_READ_RECORD_SUBSET_H_

#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/core/engine/subset.h"
#include "kernels/core/record/parse/record_batch.h"
#include "kernels/core/record/read/record_table.h"

namespace tfext::record {

// Gives records their draws by the value of a key. For one thread at a time.
class KeyDraws {
 public:
  // `key` is one scalar, an integer or a string, and must outlive this.
  explicit KeyDraws(const Schema* key) : batch_(key) {}

  Status Draw(std::string_view record, double* draw);

 private:
  RecordBatch batch_;
};

// Says which records are in the option `subset`. Safe for concurrent use.
class RecordSubset {
 public:
  struct Member {
    RecordTable::Location location;
    // Its key could not be read. It is listed in every subset, so that reading reports it.
    bool is_faulty;
  };

  // `key` is empty if each record is drawn by itself. The pointers must outlive the subset.
  RecordSubset(const engine::Subset& range, Schema key, const RecordFiles* files,
               RecordTable* table)
      : range_(range), key_(std::move(key)), files_(*files), table_(*table) {}

  const engine::Subset& range() const { return range_; }
  // Null if each record is drawn by itself.
  const Schema* key() const { return key_.empty() ? nullptr : &key_; }

  // Lists the members, the first time. With a key, that reads all files.
  Status Load(const io::Progress& progress);
  // In stored order. It needs Load() to have succeeded.
  const std::vector<Member>& members() const { return members_; }

 private:
  Status AddByPlace(size_t file, const io::Progress& progress);
  Status AddByKey(size_t file, const io::Progress& progress);

  const engine::Subset range_;
  const Schema key_;
  const RecordFiles& files_;
  RecordTable& table_;
  std::mutex mutex_;
  bool loaded_ = false;
  std::vector<Member> members_;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_SUBSET_H_
