// Data below a folder: `**` in a pattern, and the folders named `day=3` that Hive and Spark write.

#ifndef KERNELS_CORE_IO_SUBFOLDERS_H_
#define KERNELS_CORE_IO_SUBFOLDERS_H_

#include <string>
#include <utility>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"

namespace tfext::io {

// FileSystem::Glob(), but a component `**` stands for any number of folders. It passes over those
// whose names start with "." or "_", such as Spark's unfinished `_temporary`. What such a pattern
// matches is only files.
Status GlobDeeply(const FileSystem& files, const std::string& pattern,
                  std::vector<std::string>* paths);

bool IsNamedLikePartition(const std::string& name);

// The column and value of each such folder in a file's path, as they are written there.
std::vector<std::pair<std::string, std::string>> PartitionsOf(const std::string& path);

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_SUBFOLDERS_H_
