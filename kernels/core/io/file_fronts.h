#ifndef KERNELS_CORE_IO_FILE_FRONTS_H_
#define KERNELS_CORE_IO_FILE_FRONTS_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "kernels/core/io/file.h"

namespace tfext::io {

// Each reader of a part of a text file needs the file's first lines too. This fetches them once for
// all, and keeps those of the latest files. Safe for concurrent use.
class FileFronts {
 public:
  // Returns the same file, which shares its front with all that were given the same `number`.
  std::unique_ptr<File> Share(int64_t number, std::unique_ptr<File> file);

  struct Front;

 private:
  std::mutex mutex_;
  std::deque<std::pair<int64_t, std::shared_ptr<Front>>> latest_;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_FILE_FRONTS_H_
