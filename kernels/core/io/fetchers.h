#ifndef KERNELS_CORE_IO_FETCHERS_H_
#define KERNELS_CORE_IO_FETCHERS_H_

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "kernels/core/base/thread_pool.h"
#include "kernels/core/io/remote.h"

namespace tfext::io {

inline bool AnyIsRemote(const std::vector<std::string>& paths) {
  return std::any_of(paths.begin(), paths.end(), IsRemote);
}

// Returns the workers to read `paths` with: `cores` for local files. Remote ones get a pool of
// their own, far larger than the number of cores, since its threads mostly wait.
inline Workers FetchersFor(const std::vector<std::string>& paths, const Workers& cores) {
  if (!AnyIsRemote(paths)) return cores;
  const auto pool = std::make_shared<ThreadPool>(kRequestsAtOnce);
  const auto schedule = [pool](std::function<void()> task) {
    pool->workers().schedule(std::move(task));
  };
  return AbandonableRequests::PassedOnTo({kRequestsAtOnce, schedule});
}

}  // namespace tfext::io

#endif  // KERNELS_CORE_IO_FETCHERS_H_
