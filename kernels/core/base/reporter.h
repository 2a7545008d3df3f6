#ifndef KERNELS_CORE_BASE_REPORTER_H_
#define KERNELS_CORE_BASE_REPORTER_H_

#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "kernels/core/base/value.h"

namespace tfext {

// Collects what the passes over one dataset have dropped, guessed or left undecoded. The core never
// prints by itself: an edge makes a reporter and says where its lines go. Safe for concurrent use.
class Reporter {
 public:
  // Later lines are still written, but not kept.
  static constexpr size_t kMaxMessages = 10000;

  // Writes each line to `echo` too, unless that is null.
  explicit Reporter(std::FILE* echo = nullptr) : echo_(echo) {}

  void Warn(const std::string& message);

  // Warns only the first time for a `topic`, however many passes there are.
  void WarnOnce(const std::string& topic, const std::string& message);

  // Counts a fault that on_error="skip" has passed over.
  void CountSkipped();

  // Counts `count` packets or items of the kind `what` that could not be decoded. Returns true the
  // first time for a kind, which is when the caller should Warn().
  bool CountUndecoded(const std::string& what, int64_t count = 1);

  bool empty() const;
  std::vector<std::string> messages() const;
  // The fields of tfe.Report, as a dict.
  Value Summary() const;

 private:
  std::FILE* const echo_;
  mutable std::mutex mutex_;
  int64_t skipped_ = 0;
  std::vector<std::string> messages_;
  std::set<std::string> topics_;
  std::map<std::string, int64_t> undecoded_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_REPORTER_H_
