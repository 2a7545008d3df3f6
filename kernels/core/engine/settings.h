#ifndef KERNELS_CORE_ENGINE_SETTINGS_H_
#define KERNELS_CORE_ENGINE_SETTINGS_H_

#include <cstdint>

#include "kernels/core/base/options.h"
#include "kernels/core/engine/batcher.h"

namespace tfext::engine {

// The options that the engine itself acts on. They mean the same for every source.
struct Settings {
  explicit Settings(Options& options);

  // Whether rows come singly, without a batch dimension. The batch size is then 1.
  bool single = false;
  BatchOptions batching;
  Shard shard;
  Subset subset;
  bool skip_faults = false;
  int64_t max_errors = FaultPolicy::kNoLimit;
  bool shuffle = false;
  int64_t seed = 0;
};

}  // namespace tfext::engine

#endif  // KERNELS_CORE_ENGINE_SETTINGS_H_
