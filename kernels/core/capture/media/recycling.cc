#include "kernels/core/capture/media/recycling.h"

#include <array>
#include <new>
#include <utility>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

namespace tfext::capture {
namespace {

constexpr size_t kStep = 32;
constexpr size_t kLargest = 2048;

class Shelves {
 public:
  Shelves() = default;
  Shelves(const Shelves&) = delete;
  Shelves& operator=(const Shelves&) = delete;
  ~Shelves() {
    for (size_t steps = 0; steps < shelves_.size(); ++steps) {
      while (shelves_[steps].first != nullptr) ::operator delete(Take(steps));
    }
  }

  void* Take(size_t steps) {
    auto& [first, room] = shelves_[steps];
    const size_t size = steps * kStep;
    if (first != nullptr) {
      ASAN_UNPOISON_MEMORY_REGION(first, size);
      ++room;
      return std::exchange(first, first->next);
    }
    // Room comes with need, so a thread that mostly destroys sources keeps next to nothing.
    if (size <= unshelved_bytes_) {
      unshelved_bytes_ -= size;
      ++room;
    }
    return ::operator new(size);
  }

  void Give(void* block, size_t steps) {
    auto& [first, room] = shelves_[steps];
    if (room == 0) return ::operator delete(block);
    --room;
    first = new (block) Free{first};
    ASAN_POISON_MEMORY_REGION(first + 1, steps * kStep - sizeof(Free));
  }

 private:
  struct Free {
    Free* next;
  };

  struct Shelf {
    Free* first = nullptr;
    // For so many more blocks.
    size_t room = 0;
  };

  std::array<Shelf, kLargest / kStep + 1> shelves_;
  size_t unshelved_bytes_ = size_t{4} << 20U;
};

thread_local Shelves shelves;

}  // namespace

void* TakeBlock(size_t size) {
  return size < kLargest ? shelves.Take(size / kStep + 1) : ::operator new(size);
}

void GiveBlock(void* block, size_t size) {
  return size < kLargest ? shelves.Give(block, size / kStep + 1) : ::operator delete(block);
}

}  // namespace tfext::capture
