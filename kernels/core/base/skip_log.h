#ifndef KERNELS_CORE_BASE_SKIP_LOG_H_
#define KERNELS_CORE_BASE_SKIP_LOG_H_

#include <cstdint>
#include <map>
#include <string>

#include "kernels/core/base/row_source.h"

namespace tfext {

// Writes straight to standard error. Many users turn TensorFlow's log off, and loss must be seen.
void Warn(const std::string& message);

// Reports what on_error="skip" drops: the first faults in full, then counts by file.
class SkipLog {
 public:
  SkipLog() = default;
  SkipLog(const SkipLog&) = delete;
  SkipLog& operator=(const SkipLog&) = delete;
  ~SkipLog() { Flush(); }

  void Add(const Fault& fault);
  // Reports the faults that were only counted.
  void Flush();

 private:
  int64_t total_ = 0;
  std::map<std::string, int64_t> unreported_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_SKIP_LOG_H_
