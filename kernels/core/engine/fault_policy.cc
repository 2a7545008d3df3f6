#include "kernels/core/engine/fault_policy.h"

namespace tfext::engine {

bool FaultPolicy::Allows(Fault* fault) const {
  if (!skips_ || !fault->skippable) return false;
  if (skipped_ < max_errors_) return true;
  fault->skippable = false;
  fault->status = {
      fault->status.code(),
      Cat(fault->status.message(), "; that is more faults than max_errors=", max_errors_)};
  return false;
}

void FaultPolicy::Skip(const Fault& fault) {
  constexpr int64_t kInFull = 100;
  constexpr int64_t kReportEvery = 100000;
  ++skipped_;
  if (quiet_) return;
  reporter_->CountSkipped();
  if (skipped_ <= kInFull) {
    reporter_->Warn(Cat("skipped ", fault.status.message(), " (", skipped_, " skipped so far)"));
    return;
  }
  ++unreported_[fault.path];
  if (skipped_ % kReportEvery == 0) Flush();
}

void FaultPolicy::Flush() {
  for (const auto& [path, count] : unreported_) {
    reporter_->Warn(
        Cat("skipped ", count, " more bad places in ", path, " (", skipped_, " skipped so far)"));
  }
  unreported_.clear();
}

}  // namespace tfext::engine
