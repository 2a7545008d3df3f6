#ifndef KERNELS_CORE_BASE_INTERRUPT_H_
#define KERNELS_CORE_BASE_INTERRUPT_H_

#include <cstdint>

namespace tfext {

// Notices Ctrl-C while it exists, and passes the signal on. Python acts on a signal only once the
// running op has returned, so an op that can wait for ever has to look for itself.
class InterruptWatch {
 public:
  InterruptWatch();
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch();

  bool interrupted() const;

 private:
  uint32_t signals_before_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_BASE_INTERRUPT_H_
