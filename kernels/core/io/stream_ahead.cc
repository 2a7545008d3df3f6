#include "kernels/core/io/stream_ahead.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "kernels/core/base/throwing.h"

namespace tfext::io {

StreamAhead::StreamAhead(Produce produce, std::atomic<bool>* stopping)
    : produce_(std::move(produce)), stopping_(*stopping), thread_([this] { Run(); }) {}

StreamAhead::~StreamAhead() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void StreamAhead::Run() {
  pthread_setname_np(pthread_self(), "tfe_decompress");
  PrepareToThrow();
  for (bool goes_on = true; goes_on;) {
    Piece& piece = pieces_[made_ % kPieces];
    piece.size = 0;
    piece.status = WithoutThrowing([&] { return Fill(&piece); });
    piece.is_last = piece.size < kPieceSize || !piece.status.ok();
    goes_on = !piece.is_last;
    std::unique_lock lock(mutex_);
    ++made_;
    changed_.notify_all();
    // Once the ring is full it rests until half is free, so that it is seldom woken.
    if (goes_on && made_ - taken_ == kPieces) {
      changed_.wait(lock, [this] { return stopping_ || made_ - taken_ <= kPieces / 2; });
    }
    goes_on &= !stopping_;
  }
}

Status StreamAhead::Fill(Piece* piece) const {
  if (piece->bytes == nullptr) piece->bytes.reset(new char[kPieceSize]);
  for (size_t got = 1; got > 0 && piece->size < kPieceSize;) {
    got = 0;
    Status status = produce_(&piece->bytes[piece->size], kPieceSize - piece->size, &got);
    piece->size += got;
    if (!status.ok()) return status;
  }
  return {};
}

Status StreamAhead::Read(char* buffer, size_t size, size_t* got) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return made_ > taken_; });
  const Piece& piece = pieces_[taken_ % kPieces];
  lock.unlock();
  *got = std::min(size, piece.size - read_in_piece_);
  std::copy_n(piece.bytes.get() + read_in_piece_, *got, buffer);
  read_in_piece_ += *got;
  if (read_in_piece_ < piece.size) return {};
  if (piece.is_last) return piece.status;
  read_in_piece_ = 0;
  lock.lock();
  if (made_ - ++taken_ == kPieces / 2) changed_.notify_all();
  return {};
}

}  // namespace tfext::io
