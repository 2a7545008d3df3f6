#include "kernels/core/base/interrupt.h"

#include <atomic>
#include <csignal>
#include <mutex>

namespace tfext {
namespace {

std::atomic<uint32_t> signals{0};
std::atomic<void (*)(int)> original_handler{nullptr};
std::mutex watches_mutex;
int watches = 0;

void CountAndPassOn(int number) {
  original_handler.load()(number);
  ++signals;
}

}  // namespace

InterruptWatch::InterruptWatch() : signals_before_(signals) {
  const std::lock_guard lock(watches_mutex);
  ++watches;
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  // Only a plain function, such as Python's, needs help. The default ends the process anyway.
  if ((action.sa_flags & SA_SIGINFO) != 0 || action.sa_handler == SIG_DFL ||
      action.sa_handler == SIG_IGN || action.sa_handler == CountAndPassOn) {
    return;
  }
  original_handler = action.sa_handler;
  action.sa_handler = CountAndPassOn;
  sigaction(SIGINT, &action, nullptr);
}

InterruptWatch::~InterruptWatch() {
  const std::lock_guard lock(watches_mutex);
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (--watches > 0 || action.sa_handler != CountAndPassOn) return;
  action.sa_handler = original_handler;
  sigaction(SIGINT, &action, nullptr);
}

bool InterruptWatch::interrupted() const { return signals != signals_before_; }

}  // namespace tfext
