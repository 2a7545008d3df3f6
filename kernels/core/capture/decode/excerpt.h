#ifndef KERNELS_CORE_CAPTURE_DECODE_EXCERPT_H_
#define KERNELS_CORE_CAPTURE_DECODE_EXCERPT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/base/options.h"
#include "kernels/core/base/status.h"
#include "kernels/core/capture/decode/decoder.h"

namespace tfext::capture {

// Reads the option `mask`, as bits of Mask.
unsigned ReadMask(Options& options);

// Cuts the same number of bytes out of every packet, from one layer on, with fields masked.
class Excerpt {
 public:
  Excerpt() = default;
  // Reads the options `start` and `mask`.
  Excerpt(size_t length, Options& options);

  // The same, from the attributes of an op.
  Status Configure(size_t length, const std::string& start, const std::vector<std::string>& mask);

  // With the same mask, the IP and transport headers without any payload.
  Excerpt OfHeaders(size_t length) const;

  size_t length() const { return length_; }
  // Differs between excerpts that differ.
  std::string Description() const {
    return Cat(length_, " ", static_cast<int>(start_), " ", mask_);
  }

  // Writes length() bytes, and returns how many of them are not padding.
  size_t Cut(const Packet& packet, uint8_t* bytes);

 private:
  enum class Start { kLink, kNetwork, kTransport, kPayload, kHeaders };

  size_t length_ = 0;
  Start start_ = Start::kNetwork;
  unsigned mask_ = 0;
  // Kept for its memory.
  std::vector<ByteRange> masked_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_EXCERPT_H_
