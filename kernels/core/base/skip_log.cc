#include "kernels/core/base/skip_log.h"

#include <cstdio>

namespace tfext {

void Warn(const std::string& message) {
  std::fprintf(stderr, "tensorflow-ext: %s\n", message.c_str());
}

void SkipLog::Add(const Fault& fault) {
  constexpr int64_t kInFull = 100;
  constexpr int64_t kReportEvery = 100000;
  if (++total_ <= kInFull) {
    Warn(Cat("skipped ", fault.status.message(), " (", total_, " skipped so far)"));
    return;
  }
  ++unreported_[fault.path];
  if (total_ % kReportEvery == 0) Flush();
}

void SkipLog::Flush() {
  for (const auto& [path, count] : unreported_) {
    Warn(Cat("skipped ", count, " more bad places in ", path, " (", total_, " skipped so far)"));
  }
  unreported_.clear();
}

}  // namespace tfext
