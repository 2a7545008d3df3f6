#include "kernels/core/record/read/record_round.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <thread>

#include "kernels/core/record/framing/framing.h"

namespace tfext::record {
namespace {

size_t TasksFor(size_t records, size_t bytes) {
  // Work is counted in bytes, and a system call is worth this many.
  constexpr size_t kCallCost = size_t{4} << 10U;
  constexpr size_t kTaskCost = size_t{64} << 10U;
  constexpr size_t kTasksWorthAThread = 8;
  const size_t tasks = (bytes + records * kCallCost) / kTaskCost;
  return tasks < kTasksWorthAThread ? 1 : std::min(records, tasks);
}

class Round {
 public:
  Round(const std::vector<Extent>& extents, const std::vector<Landing>& landings, char* buffer,
        RecordBatch* batch)
      : extents_(extents),
        landings_(landings),
        batch_(*batch),
        first_row_(batch->rows()),
        starts_(extents.size() + 1, buffer),
        loaded_(extents.size()),
        gaps_(extents.size() * landings.size()) {
    for (size_t i = 0; i < extents.size(); ++i) starts_[i + 1] = starts_[i] + extents[i].size;
  }

  // Safe to call from several threads for different records.
  void Load(size_t first, size_t end, const OpenFile& open) {
    std::shared_ptr<const io::File> file;
    for (size_t i = first; i < end; ++i) {
      if (i == first || extents_[i].file != extents_[i - 1].file) file = open(extents_[i].file);
      if (file == nullptr ||
          !LoadRecord(*file, extents_[i], landings_, first_row_ + i, starts_[i], GapsOf(i))) {
        return;
      }
      loaded_[i].store(true, std::memory_order_release);
    }
  }

  // Adds records until one is not loaded, or not yet.
  void AddLoaded() {
    while (!refused_ && added_ < extents_.size() &&
           loaded_[added_].load(std::memory_order_acquire)) {
      const size_t size = extents_[added_].size - kRecordOverhead;
      refused_ = !batch_.Add({starts_[added_] + kRecordHeaderSize, size}).ok();
      if (refused_) return;
      const char* const* const gaps = GapsOf(added_++);
      for (size_t i = 0; i < landings_.size(); ++i) {
        if (gaps[i] != nullptr) batch_.NoteLanded(landings_[i], gaps[i]);
      }
    }
  }

  size_t added() const { return added_; }
  size_t bytes() const { return starts_.back() - starts_.front(); }

 private:
  const char** GapsOf(size_t record) { return gaps_.data() + record * landings_.size(); }

  const std::vector<Extent>& extents_;
  const std::vector<Landing>& landings_;
  RecordBatch& batch_;
  const size_t first_row_;
  std::vector<char*> starts_;
  std::vector<std::atomic<bool>> loaded_;
  std::vector<const char*> gaps_;
  size_t added_ = 0;
  bool refused_ = false;
};

}  // namespace

size_t ReadRound(const std::vector<Extent>& extents, const OpenFile& open,
                 const std::vector<Landing>& landings, const Workers& workers, bool is_remote,
                 char* buffer, RecordBatch* batch) {
  Round round(extents, landings, buffer, batch);
  const size_t tasks = is_remote ? extents.size() : TasksFor(extents.size(), round.bytes());
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> out_of_memory{false};
  ParallelFor(workers, tasks, [&](size_t task) {
    try {
      if (out_of_memory) return;
      round.Load(extents.size() * task / tasks, extents.size() * (task + 1) / tasks, open);
      // One thread parses while the others read on. But parsing changes the landings' patterns.
      if (landings.empty() && std::this_thread::get_id() == caller) round.AddLoaded();
    } catch (const std::bad_alloc&) {
      out_of_memory = true;  // No exception may leave a task.
    }
  });
  if (out_of_memory) throw std::bad_alloc();
  round.AddLoaded();
  return round.added();
}

}  // namespace tfext::record
