#ifndef KERNELS_CORE_RECORD_READ_OPEN_FILES_H_
#define KERNELS_CORE_RECORD_READ_OPEN_FILES_H_

#include <memory>

#include "kernels/core/io/file.h"

namespace tfext::record {

// Keeps a dataset's files open between reads. All keepers share one budget, an eighth of the limit
// on descriptors, and the file that was opened first makes room, whoever owns it.
class FileKeeper {
 public:
  FileKeeper() = default;
  FileKeeper(const FileKeeper&) = delete;
  FileKeeper& operator=(const FileKeeper&) = delete;
  ~FileKeeper();

  // The caller holds on to the file with a weak pointer.
  void Keep(std::shared_ptr<io::File> file);
};

}  // namespace tfext::record

#endif  // KERNELS_CORE_RECORD_READ_OPEN_FILES_H_
