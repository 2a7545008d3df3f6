#include "kernels/core/capture/media/recycling.h"

#include <algorithm>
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
    for (size_t steps = 0; steps < first_.size(); ++steps) {
      while (first_[steps] != nullptr) ::operator delete(Take(steps));
    }
  }

  void* Take(size_t steps) {
    if (first_[steps] == nullptr) {
      const size_t more = std::min(steps * kStep, room_to_come_);
      room_to_come_ -= more;
      room_ += more;
      return ::operator new(steps * kStep);
    }
    ASAN_UNPOISON_MEMORY_REGION(first_[steps], steps * kStep);
    room_ += steps * kStep;
    return std::exchange(first_[steps], first_[steps]->next);
  }

  void Give(void* block, size_t steps) {
    if (room_ < steps * kStep) return ::operator delete(block);
    room_ -= steps * kStep;
    first_[steps] = new (block) Free{first_[steps]};
    ASAN_POISON_MEMORY_REGION(first_[steps] + 1, steps * kStep - sizeof(Free));
  }

 private:
  struct Free {
    Free* next;
  };

  std::array<Free*, kLargest / kStep + 1> first_{};
  // Room comes with taking, so a thread that only destroys sources keeps nothing.
  size_t room_ = 0;
  size_t room_to_come_ = size_t{4} << 20U;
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
