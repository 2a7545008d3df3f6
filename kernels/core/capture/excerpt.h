#ifndef KERNELS_CORE_CAPTURE_EXCERPT_H_
#define KERNELS_CORE_CAPTURE_EXCERPT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/base/status.h"
#include "kernels/core/capture/decoder.h"

namespace tfext {

// Cuts the same number of bytes out of every packet, from one layer on, with fields masked.
class Excerpt {
 public:
  // Takes the arguments of tfe.packet_bytes.
  Status Configure(size_t length, const std::string& start, const std::vector<std::string>& mask);

  size_t length() const { return length_; }
  // Differs between excerpts that differ.
  std::string Description() const {
    return Cat(length_, " ", static_cast<int>(start_), " ", mask_);
  }

  // Writes length() bytes, and returns how many of them are not padding.
  size_t Cut(const Packet& packet, uint8_t* bytes);

 private:
  enum class Start { kLink, kNetwork, kTransport, kPayload };

  size_t length_ = 0;
  Start start_ = Start::kNetwork;
  unsigned mask_ = 0;
  // Kept for its memory.
  std::vector<ByteRange> masked_;
};

}  // namespace tfext

#endif  // KERNELS_CORE_CAPTURE_EXCERPT_H_
