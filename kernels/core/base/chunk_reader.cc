#include "kernels/core/base/chunk_reader.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace tfext {

// A helper may start after the reader is gone. It then finds nothing to do and touches only this.
struct ChunkReader::Shared {
  static constexpr uint64_t kAhead = 12;

  struct Slot {
    std::unique_ptr<char[]> buffer;
    bool done = false;
  };

  bool CanClaim() const { return claimed < chunks && claimed < taken + kAhead; }

  // Needs CanClaim(), and unlocks while it reads.
  void ReadNext(std::unique_lock<std::mutex>& lock) {
    const uint64_t chunk = claimed++;
    std::unique_ptr<char[]> buffer;
    if (!spare.empty()) {
      buffer = std::move(spare.back());
      spare.pop_back();
    }
    ++reading;
    lock.unlock();
    if (buffer == nullptr) buffer.reset(new (std::nothrow) char[kBufferSize]);
    size_t got = 0;
    const bool whole =
        buffer != nullptr &&
        file->ReadAt(start + chunk * kChunkSize, kChunkSize, buffer.get() + kHeadroom, &got).ok() &&
        got == kChunkSize;
    if (!whole) buffer.reset();
    lock.lock();
    --reading;
    slots[chunk % kAhead] = {std::move(buffer), true};
    finished.notify_all();
  }

  const File* file = nullptr;
  uint64_t start = 0;

  std::mutex mutex;
  std::condition_variable finished;
  uint64_t chunks = 0;
  uint64_t claimed = 0;
  uint64_t taken = 0;
  int reading = 0;
  bool has_helper = false;
  std::array<Slot, kAhead> slots;
  std::vector<std::unique_ptr<char[]>> spare;
};

ChunkReader::ChunkReader(const File& file, uint64_t offset, Workers workers)
    : workers_(std::move(workers)), shared_(std::make_shared<Shared>()) {
  shared_->file = &file;
  shared_->start = offset;
  shared_->chunks = offset < file.size() ? (file.size() - offset) / kChunkSize : 0;
}

ChunkReader::~ChunkReader() {
  std::unique_lock lock(shared_->mutex);
  shared_->chunks = 0;
  shared_->finished.wait(lock, [this] { return shared_->reading == 0; });
}

uint64_t ChunkReader::offset() const { return shared_->start + shared_->taken * kChunkSize; }

std::unique_ptr<char[]> ChunkReader::Take() {
  Shared& shared = *shared_;
  std::unique_lock lock(shared.mutex);
  if (shared.taken >= shared.chunks) return nullptr;
  // Waking a thread is dear, so the helper is called only once it has several chunks to read.
  if (!shared.has_helper && shared.CanClaim() &&
      shared.claimed <= shared.taken + Shared::kAhead / 2) {
    shared.has_helper = true;
    lock.unlock();
    workers_.schedule([helper = shared_] {
      std::unique_lock own(helper->mutex);
      while (helper->CanClaim()) helper->ReadNext(own);
      helper->has_helper = false;
    });
    lock.lock();
  }
  Shared::Slot& slot = shared.slots[shared.taken % Shared::kAhead];
  while (!slot.done) {
    if (shared.CanClaim()) {
      shared.ReadNext(lock);
    } else {
      shared.finished.wait(lock);
    }
  }
  if (slot.buffer == nullptr) {
    shared.chunks = 0;
    return nullptr;
  }
  ++shared.taken;
  return std::exchange(slot, {}).buffer;
}

void ChunkReader::Recycle(std::unique_ptr<char[]> buffer) {
  const std::lock_guard lock(shared_->mutex);
  shared_->spare.push_back(std::move(buffer));
}

}  // namespace tfext
