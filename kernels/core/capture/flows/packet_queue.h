#ifndef KERNELS_CORE_CAPTURE_FLOWS_PACKET_QUEUE_H_
#define KERNELS_CORE_CAPTURE_FLOWS_PACKET_QUEUE_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/core/capture/packets/flow_key.h"

namespace tfext::capture {

inline void Prefetch(const void* begin, const void* end) {
  const char* const last = static_cast<const char*>(end) - 1;
  for (const char* at = static_cast<const char*>(begin); at < last; at += 64) {
    __builtin_prefetch(at);
  }
  __builtin_prefetch(last);
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

// Counting a packet is mostly waiting for its flow to come from memory. So packets pass through a
// short queue, in order, while their flows are fetched.
template <typename Sighted>
class PacketQueue {
 public:
  struct Packet {
    Direction direction;
    Sighted sighting;
    // Of the key. It is set once another packet follows, since reading small stores back at once in
    // larger pieces stalls the processor.
    uint32_t hash;
  };

  size_t size() const { return size_; }
  bool is_full() const { return size_ == packets_.size(); }

  // Counting from the oldest.
  const Packet& operator[](size_t place) const { return packets_[Wrap(place)]; }
  // The packet that `age` others have followed, or null.
  const Packet* OfAge(size_t age) const {
    return age < size_ ? &(*this)[size_ - 1 - age] : nullptr;
  }

  // Returns a new packet to be filled in, and starts to fetch the slot of the one before it.
  template <typename Table>
  Packet& Push(const Table& table) {
    if (size_ > 0) {
      Packet& last = packets_[Wrap(size_ - 1)];
      table.PrefetchSlot(last.hash = Table::Hash(last.direction.key));
    }
    return packets_[Wrap(size_++)];
  }

  // Returns the oldest packet, with its hash. It is valid until the next Push().
  template <typename Table>
  Packet& Pop(const Table& /*table*/) {
    Packet& oldest = packets_[Wrap(0)];
    ++front_;
    if (--size_ == 0) oldest.hash = Table::Hash(oldest.direction.key);
    return oldest;
  }

 private:
  size_t Wrap(size_t place) const { return (front_ + place) % packets_.size(); }

  std::array<Packet, 8> packets_{};
  size_t front_ = 0;
  size_t size_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_FLOWS_PACKET_QUEUE_H_
