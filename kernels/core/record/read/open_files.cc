#include "kernels/core/record/read/open_files.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

namespace tfext::record {
namespace {

struct KeptFiles {
  std::mutex mutex;
  std::list<std::pair<const FileKeeper*, std::shared_ptr<io::File>>> oldest_first;
};

KeptFiles& Kept() {
  // Never destroyed: reading threads may outlive main().
  static KeptFiles* const kept = [] {
    // A forked worker must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { Kept().mutex.unlock(); };
    pthread_atfork([] { Kept().mutex.lock(); }, unlock, unlock);
    return new KeptFiles;
  }();
  return *kept;
}

// The op library and the pybind11 module each have a budget, so together they take a quarter.
size_t Budget() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? std::clamp<size_t>(limit.rlim_cur / 8, 1, 16384)
                                               : 1;
}

}  // namespace

FileKeeper::~FileKeeper() {
  KeptFiles& kept = Kept();
  const std::lock_guard lock(kept.mutex);
  kept.oldest_first.remove_if([this](const auto& entry) { return entry.first == this; });
}

void FileKeeper::Keep(std::shared_ptr<io::File> file) {
  const size_t budget = Budget();
  KeptFiles& kept = Kept();
  const std::lock_guard lock(kept.mutex);
  // Access is random, so the oldest is as good a choice as any.
  while (kept.oldest_first.size() >= budget) kept.oldest_first.pop_front();
  kept.oldest_first.emplace_back(this, std::move(file));
}

}  // namespace tfext::record
