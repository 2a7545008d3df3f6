#ifndef KERNELS_CORE_RECORD_READ_RECORD_TABLE_H_
#define KERNELS_CORE_RECORD_READ_RECORD_TABLE_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/base/parallel.h"
#include "kernels/core/base/reporter.h"
#include "kernels/core/io/file.h"
#include "kernels/core/io/input_stream.h"
#include "kernels/core/record/index/index.h"
#include "kernels/core/record/parse/record_loader.h"
#include "kernels/core/record/read/open_files.h"

namespace tfext::record {

constexpr int64_t kUnknownCount = -1;

// Record files, and what is known about each before it is read. The vectors are equally long.
struct RecordFiles {
  const io::FileSystem* files = nullptr;
  Reporter* reporter = nullptr;
  std::vector<std::string> paths;
  // From a manifest or an index, or kUnknownCount.
  std::vector<int64_t> counts;
  // An index that the user named, or empty.
  std::vector<std::string> index_paths;

  // A listed file that is gone means lost data; any other failure stays as it is.
  Status ExplainUnopened(size_t file, Status status) const;
  // The fault of a file that has `found` records where counts[file] are listed.
  Status WrongCount(size_t file, int64_t found) const;
};

// Reads the records of several files by position. Safe for concurrent use.
class RecordTable {
 public:
  struct Location {
    size_t file;
    int64_t record;
  };

  // `files` must outlive the table.
  explicit RecordTable(const RecordFiles* files) : files_(*files) {}

  // Finds or builds the indexes, the first time. The other methods need it to have succeeded.
  Status Load(const io::Progress& progress, const Workers& workers = {});

  // Includes records that are listed but lost: reading one fails.
  int64_t size() const { return starts_.back(); }
  int64_t CountOf(size_t file) const { return starts_[file + 1] - starts_[file]; }
  Location Locate(int64_t position) const;
  // After decompression. A record that is lost stands at the end of its file.
  uint64_t OffsetOf(const Location& location) const;
  // The number of the first record that starts at `offset` or later, or else CountOf(file).
  int64_t FirstFrom(size_t file, uint64_t offset) const;
  std::string Place(const Location& location) const;

  // Fails if damage of unknown extent has left open which record stands at this place.
  Status CheckNumbering(const Location& location) const;

  // The bytes that Read() needs for a record and its framing.
  size_t StoredSize(const Location& location) const;
  // Reads and checks a record. `*payload` points into `buffer`.
  Status Read(const Location& location, char* buffer, std::string_view* payload);

  // Reads `count` neighbours at once, for Check(). After kDataLoss, Read() tells which are bad.
  Status ReadRun(const Location& first, int64_t count, char* buffer);
  // Checks a record whose StoredSize() bytes are at `bytes`.
  Status Check(const Location& location, const char* bytes, std::string_view* payload) const;

  // For LoadRecord(). Nothing if the record is known to be lost or damaged.
  std::optional<Extent> ExtentOf(const Location& location) const;
  Status OpenFile(size_t file, std::shared_ptr<io::File>* opened);

 private:
  struct Slot {
    // Is held while the file is opened, which for a remote one takes a while.
    std::mutex mutex;
    std::weak_ptr<io::File> file;
    // A remote file takes no descriptor, so it stays open.
    std::shared_ptr<io::File> remote;
    bool is_checked = false;
  };

  Status LoadIndex(size_t file, const io::Progress& progress);

  const RecordFiles& files_;
  std::mutex mutex_;
  bool loaded_ = false;
  std::vector<RecordIndex> indexes_;
  std::vector<int64_t> starts_;
  std::vector<Slot> slots_;
  FileKeeper keeper_;
};

// Fails for a file in which no record can be reached without those before it: one that is
// compressed, and not in small gzip members.
Status CheckSeekable(const io::FileSystem& files, const std::string& path,
                     const io::Progress& progress);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_RECORD_TABLE_H_
