#ifndef KERNELS_DATASET_EPOCH_COUNTER_H_
#define KERNELS_DATASET_EPOCH_COUNTER_H_

#include <map>
#include <mutex>
#include <string>

#include "kernels/core/engine/iterator.h"

namespace tfext {

// The process's counter for the dataset that Python named `identity`.
//
// A dataset object cannot hold it: graph rewrites, distribution strategies and each call of a
// tf.function make new objects from the graph, on devices with other resource managers. And as
// nothing says when the last graph is gone, a counter is kept for the life of the process.
inline engine::EpochCounter* EpochCounterOf(const std::string& identity) {
  static std::mutex mutex;
  static auto* const counters = new std::map<std::string, engine::EpochCounter>;
  const std::lock_guard lock(mutex);
  return &counters->try_emplace(identity, 0).first->second;
}

}  // namespace tfext

#endif  // KERNELS_DATASET_EPOCH_COUNTER_H_
