// What a format supplies to become a dataset.

#ifndef KERNELS_CORE_BASE_ROW_SOURCE_H_
#define KERNELS_CORE_BASE_ROW_SOURCE_H_

#include <cstdint>
#include <string>
#include <utility>

#include "kernels/core/base/bytes.h"
#include "kernels/core/base/status.h"

namespace tfext {

// A piece of an epoch that can be read by itself, usually a file.
struct Split {
  int64_t epoch = 0;
  int64_t index = 0;
};

// Deals the elements of an epoch in turn to `count` readers.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;

  bool Owns(int64_t ordinal) const { return count == 1 || ordinal % count == index; }
};

struct Fault {
  // Only damage may be skipped: an unreadable disk or a missing permission is always raised.
  static Fault OfReading(Status status, const std::string& path) {
    const bool damage = status.code() == Code::kDataLoss;
    return {std::move(status), path, damage};
  }

  Status status;
  std::string path;
  bool skippable = false;
};

// Collects the rows of one batch from one split after another.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // How many splits an epoch has.
  virtual Status CountSplits(int64_t* count) = 0;

  // Makes `split` the one to read. Rows already collected stay.
  virtual void Begin(const Split& split) = 0;

  // Collects rows until there are `limit` (kItem), the split ends or a fault is met. After a
  // fault, the next call continues behind it. A live stream may give kItem with fewer rows.
  virtual Step Fill(int64_t limit, Fault* fault) = 0;

  virtual int64_t rows() const = 0;
  virtual void Clear() = 0;

  // The reading position, without the collected rows. Restore() follows Begin().
  virtual void Save(std::string* state) const = 0;
  virtual Status Restore(Cursor* state) = 0;

  // A source with much state says no until it has done enough work to pay for a Save(). A
  // checkpoint then holds the last saved state, and restoring repeats the work since.
  virtual bool ClaimSnapshot() { return true; }
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_ROW_SOURCE_H_
