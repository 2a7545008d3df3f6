#ifndef KERNELS_EPOCH_COUNTER_H_
#define KERNELS_EPOCH_COUNTER_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace tfext {

// How many epochs of a dataset have been started.
using EpochCounter = std::atomic<int64_t>;

// The process's counter for the dataset that Python named `identity`.
//
// A dataset object cannot hold it: graph rewrites, distribution strategies and each call of a
// tf.function make new objects from the graph, on devices with other resource managers. And as
// nothing says when the last graph is gone, a counter is kept for the life of the process.
inline EpochCounter* EpochCounterOf(const std::string& identity) {
  static std::mutex mutex;
  static auto* const counters = new std::map<std::string, EpochCounter>;
  const std::lock_guard lock(mutex);
  return &counters->try_emplace(identity, 0).first->second;
}

}  // namespace tfext

#endif  // KERNELS_EPOCH_COUNTER_H_
