#ifndef KERNELS_CORE_ENGINE_FAULT_POLICY_H_
#define KERNELS_CORE_ENGINE_FAULT_POLICY_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "kernels/core/base/reporter.h"
#include "kernels/core/base/status.h"

namespace tfext::engine {

// A place in the input that gave no row.
struct Fault {
  // Only damage may be skipped: an unreadable disk or a missing permission is always raised.
  static Fault OfReading(Status status, const std::string& path) {
    const bool damage = status.code() == Code::kDataLoss;
    return {std::move(status), path, damage};
  }

  Status status;
  std::string path;
  bool skippable = false;
};

// Decides which faults of one pass are skipped, and reports those: the first in full, and the rest
// as counts by file.
class FaultPolicy {
 public:
  static constexpr int64_t kNoLimit = INT64_MAX;

  // `reporter` must outlive the policy.
  FaultPolicy(Reporter* reporter, bool skips, int64_t max_errors = kNoLimit)
      : reporter_(reporter), skips_(skips), max_errors_(max_errors) {}
  FaultPolicy(const FaultPolicy&) = delete;
  FaultPolicy& operator=(const FaultPolicy&) = delete;
  ~FaultPolicy() { Flush(); }

  // Whether the fault is to be skipped. If only max_errors forbids that, the fault then says so.
  bool Allows(Fault* fault) const;
  void Skip(const Fault& fault);
  // Reports the faults that were only counted.
  void Flush();

  bool skips() const { return skips_; }
  bool has_limit() const { return max_errors_ != kNoLimit; }
  int64_t skipped() const { return skipped_; }

  // For restoring a checkpoint. What is read again on the way to it has been reported before.
  void set_skips(bool skips) { skips_ = skips; }
  void set_skipped(int64_t skipped) { skipped_ = skipped; }
  void set_quiet(bool quiet) { quiet_ = quiet; }

 private:
  Reporter* reporter_;
  bool skips_;
  int64_t max_errors_;
  bool quiet_ = false;
  int64_t skipped_ = 0;
  std::map<std::string, int64_t> unreported_;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_FAULT_POLICY_H_
