// Where indexes are kept: hidden beside their file, or else in the user's cache.

#ifndef KERNELS_CORE_RECORD_INDEX_INDEX_STORE_H_
#define KERNELS_CORE_RECORD_INDEX_INDEX_STORE_H_

#include <optional>
#include <string>

#include "kernels/core/base/reporter.h"
#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"
#include "kernels/core/record/index/index.h"

namespace tfext::record {

// Hidden, so that a pattern for the data, such as train-*, does not match it.
inline std::string IndexPathBeside(const std::string& path) {
  return Cat(io::FolderOf(path), ".", io::BaseName(path), ".index");
}

struct FoundIndex {
  // Empty if there is none that fits the file.
  std::optional<RecordIndex> index;
  // Where it is; or, if it is empty, where an index of ours is that does not fit.
  std::string location;
};

// Looks beside the file, in the cache, and for DALI's NAME.idx. If `given` is not empty, it looks
// only there, and an index that does not fit is an error.
Status FindIndex(const io::FileSystem& files, const std::string& path, const std::string& given,
                 FoundIndex* found);

// Writes beside the file if its directory is local and writable, else to the cache.
Status StoreIndex(const std::string& path, const RecordIndex& index, std::string* location);

Status WriteIndex(const std::string& location, const RecordIndex& index);

// Finds an index, or builds one. It is stored for next time, if that is possible and the file is
// intact.
Status FindOrBuildIndex(const io::FileSystem& files, const std::string& path,
                        const std::string& given, const io::Progress& progress, Reporter* reporter,
                        RecordIndex* index);

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_INDEX_INDEX_STORE_H_
