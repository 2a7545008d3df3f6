#include "kernels/core/io/chunk_reader.h"

#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <vector>

namespace tfext::io {

// A helper may start after the reader is gone. It then finds nothing to do and touches only this.
struct ChunkReader::Shared {
  static constexpr uint64_t kAhead = 12;

  struct Slot {
    Chunk chunk;
    bool done = false;
  };

  bool CanClaim() const { return claimed < chunks && claimed < taken + kAhead; }

  // Whether CanClaim() holds soon. Waking a thread can take longer than parsing a chunk, so the
  // helper stays awake for that long, and gives way to any thread that has work.
  bool AwaitRoom(std::unique_lock<std::mutex>& lock) const {
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
    while (!CanClaim() && claimed < chunks && std::chrono::steady_clock::now() < until) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    return CanClaim();
  }

  bool Read(uint64_t offset, Chunk* chunk) const try {
    if (chunk->buffer == nullptr) chunk->buffer.reset(new char[kBufferSize]);
    char* const bytes = chunk->buffer.get() + kHeadroom;
    size_t got = 0;
    if (!file->ReadAt(offset, kChunkSize, bytes, &got).ok() || got != kChunkSize) return false;
    if (study) study({bytes, got}, &chunk->notes);
    if (chunk->notes != nullptr) chunk->notes->offset = offset;
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  // Needs CanClaim(), and unlocks while it reads.
  void ReadNext(std::unique_lock<std::mutex>& lock) {
    const uint64_t number = claimed++;
    Chunk chunk;
    if (!spare.empty()) {
      chunk = std::move(spare.back());
      spare.pop_back();
    }
    ++reading;
    lock.unlock();
    if (!Read(start + number * kChunkSize, &chunk)) chunk = {};
    lock.lock();
    --reading;
    slots[number % kAhead] = {std::move(chunk), true};
    finished.notify_all();
  }

  const File* file = nullptr;
  uint64_t start = 0;
  ChunkStudy study;

  std::mutex mutex;
  std::condition_variable finished;
  uint64_t chunks = 0;
  uint64_t claimed = 0;
  uint64_t taken = 0;
  int reading = 0;
  bool has_helper = false;
  std::array<Slot, kAhead> slots;
  std::vector<Chunk> spare;
};

ChunkReader::ChunkReader(const File& file, uint64_t offset, Workers workers, ChunkStudy study)
    : workers_(std::move(workers)), shared_(std::make_shared<Shared>()) {
  shared_->file = &file;
  shared_->start = offset;
  shared_->study = std::move(study);
  shared_->chunks = offset < file.size() ? (file.size() - offset) / kChunkSize : 0;
}

ChunkReader::~ChunkReader() {
  std::unique_lock lock(shared_->mutex);
  shared_->chunks = 0;
  shared_->finished.wait(lock, [this] { return shared_->reading == 0; });
}

uint64_t ChunkReader::offset() const { return shared_->start + shared_->taken * kChunkSize; }

ChunkReader::Chunk ChunkReader::Take() {
  Shared& shared = *shared_;
  std::unique_lock lock(shared.mutex);
  if (shared.taken >= shared.chunks) return {};
  // Waking a thread is dear, so the helper is called only once it has several chunks to read.
  if (!shared.has_helper && shared.CanClaim() &&
      shared.claimed <= shared.taken + Shared::kAhead / 2) {
    shared.has_helper = true;
    lock.unlock();
    workers_.schedule([helper = shared_] {
      std::unique_lock own(helper->mutex);
      // It leaves now and then, since other tasks may be waiting for the pool.
      constexpr int kTurn = 64;
      for (int i = 0; i < kTurn && helper->AwaitRoom(own); ++i) helper->ReadNext(own);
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
  if (slot.chunk.buffer == nullptr) {
    shared.chunks = 0;
    return {};
  }
  ++shared.taken;
  return std::exchange(slot, {}).chunk;
}

void ChunkReader::Recycle(Chunk chunk) {
  const std::lock_guard lock(shared_->mutex);
  shared_->spare.push_back(std::move(chunk));
}

}  // namespace tfext::io
