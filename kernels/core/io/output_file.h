#ifndef KERNELS_CORE_IO_OUTPUT_FILE_H_
#define KERNELS_CORE_IO_OUTPUT_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "kernels/core/base/status.h"

namespace tfext::io {

// A local file that appears under its name only once it is complete and on disk. Until Commit()
// it has a hidden name, and destruction removes it.
class OutputFile {
 public:
  OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  Status Open(const std::string& path);
  // Unbuffered.
  Status Write(std::string_view bytes);
  Status Commit();

 private:
  std::string path_;
  std::string hidden_path_;
  int descriptor_ = -1;
  // The bytes written, and those of them that the disk has been asked to take.
  int64_t written_ = 0;
  int64_t sent_ = 0;
};

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_OUTPUT_FILE_H_
