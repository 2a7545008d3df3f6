#ifndef KERNELS_CORE_RECORD_READ_RECORD_COLLECTOR_H_
#define KERNELS_CORE_RECORD_READ_RECORD_COLLECTOR_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/arena.h"
#include "kernels/core/engine/source.h"
#include "kernels/core/record/example/inference.h"
#include "kernels/core/record/parse/record_batch.h"
#include "kernels/core/record/read/record_round.h"
#include "kernels/core/record/read/record_table.h"

namespace tfext::record {

// How far a schema can be trusted.
enum class SchemaOrigin {
  kStated,
  // Guessed from some records, for the keys that the user chose.
  kGuessedKeys,
  // Guessed, and meant to cover every key. So a record with another key must not pass unnoticed.
  kGuessed,
};

// A batch in the making that owns its records.
class RecordCollector {
 public:
  // The pointers must outlive the collector.
  RecordCollector(const RecordFiles* files, const Schema* schema, SchemaOrigin origin,
                  io::Progress progress);

  // Lets AddMany() use these threads, and read large arrays into memory of `sink`.
  void Attach(Workers workers, batch::BatchSink* sink);

  // Copies and adds a record that `place()` names. On failure, fills `*fault` except for its path.
  bool AddCopy(std::string_view record, const std::function<std::string()>& place,
               engine::Fault* fault);

  // Reads and adds the record at `location`.
  bool AddFrom(RecordTable* table, const RecordTable::Location& location, engine::Fault* fault);

  // How many extents the next AddMany() should get, for a batch of `limit` rows. After a failure
  // they are few, because what was read behind it is wasted.
  size_t RoundSize(size_t limit) const;

  // Reads records side by side, adds them in order, and returns how many it added. It stops in
  // silence at one that is bad, which AddCopy() or AddFrom() will then explain.
  size_t AddMany(const std::vector<Extent>& extents, const OpenFile& open, size_t limit);

  // From now on records() lists the batch's records, and no array is read past them into the sink.
  void KeepWholeRecords();
  const std::vector<std::string_view>& records() const { return batch_.records(); }

  const RecordBatch& batch() const { return batch_; }
  RecordBatch& batch() { return batch_; }
  void Clear();

 private:
  bool Add(std::string_view record, const std::function<std::string()>& place,
           engine::Fault* fault);
  // A schema that reads this record as well as the others, if there is one and it is not ours.
  std::optional<std::string> BetterSchema(std::string_view record);

  const RecordFiles& files_;
  const Schema& schema_;
  SchemaOrigin origin_;
  io::Progress progress_;
  Arena arena_;
  RecordBatch batch_;
  std::optional<SchemaInferrer> inferrer_;

  Workers workers_;
  bool is_remote_ = false;
  batch::BatchSink* sink_ = nullptr;
  size_t round_size_ = 1;
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_COLLECTOR_H_
