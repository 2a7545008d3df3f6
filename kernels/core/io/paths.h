// Turns what a user names into a sorted list of data files.

#ifndef KERNELS_CORE_IO_PATHS_H_
#define KERNELS_CORE_IO_PATHS_H_

#include <functional>
#include <string>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/io/file.h"

namespace tfext::io {

// Says whether a file's content is of the caller's format. It is asked only about files that are
// named like notes (README, *.json, _SUCCESS), which are left out unless it says yes.
using Recognizer = std::function<bool(const FileSystem&, const std::string& path)>;

// Sorts paths with each run of digits taken as a number, so that "part9" precedes "part10". The
// functions below do that only for the count that `tcpdump -C` puts behind ".pcap".
void SortByNumber(std::vector<std::string>* paths);

// The path itself if it exists, else the files and directories that match it as a pattern.
// Finding nothing is an error.
Status MatchPattern(const FileSystem& files, const std::string& pattern,
                    const Recognizer& recognize, std::vector<std::string>* paths);

// The files directly in a directory, without hidden ones, or if it has none, those in its
// partition folders. Finding none is an error.
Status ListDataFiles(const FileSystem& files, const std::string& directory,
                     const Recognizer& recognize, std::vector<std::string>* paths);

// Replaces each name by the files that it stands for, as a path, pattern or directory.
Status ResolvePaths(const FileSystem& files, const Recognizer& recognize,
                    std::vector<std::string>* names);

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_PATHS_H_
