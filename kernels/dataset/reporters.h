#ifndef KERNELS_DATASET_REPORTERS_H_
#define KERNELS_DATASET_REPORTERS_H_

#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "kernels/core/base/reporter.h"

namespace tfext {

// The process's reporter for the dataset that Python named `identity`. It writes straight to
// standard error, because many users turn TensorFlow's log off, and loss must be seen.
//
// A dataset object cannot own it, for the reason in epoch_counter.h. A reporter that has nothing to
// say is dropped with its last user, and any other is kept for the life of the process.
class SharedReporter {
 public:
  explicit SharedReporter(std::string identity) : identity_(std::move(identity)) {
    const std::lock_guard lock(table().mutex);
    std::shared_ptr<Reporter>& entry = table().reporters[identity_];
    if (entry == nullptr) entry = std::make_shared<Reporter>(stderr);
    reporter_ = entry;
  }
  SharedReporter(const SharedReporter&) = delete;
  SharedReporter& operator=(const SharedReporter&) = delete;

  ~SharedReporter() {
    const std::lock_guard lock(table().mutex);
    // Nobody can ask for the report of a dataset without an identity.
    const bool is_unwanted = identity_.empty() || reporter_->empty();
    if (reporter_.use_count() == 2 && is_unwanted) table().reporters.erase(identity_);
    reporter_.reset();
  }

  Reporter* get() const { return reporter_.get(); }

 private:
  struct Table {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<Reporter>> reporters;
  };

  static Table& table() {
    // Never destroyed: datasets may outlive main().
    static auto* const table = new Table;
    return *table;
  }

  std::string identity_;
  std::shared_ptr<Reporter> reporter_;
};

}  // namespace tfext

#endif  // KERNELS_DATASET_REPORTERS_H_
