#ifndef KERNELS_CORE_CAPTURE_DECODE_PACKET_BITS_H_
#define KERNELS_CORE_CAPTURE_DECODE_PACKET_BITS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/core/batch/row_writer.h"
#include "kernels/core/capture/decode/decoder.h"

namespace tfext::capture {

// nPrint's rows: each header has a fixed place, with a 1 or 0 for each of its bits, and -1 for what
// the packet does not have.
class PacketBits {
 public:
  // Reads the options `headers`, `payload` and `mask`.
  explicit PacketBits(Options& options);

  size_t width() const { return width_; }

  // Writes width() cells.
  void Write(const Packet& packet, int8_t* cells) const;

  // Adds a row for each of `packets[row]`.
  template <typename Packets>
  Status Emit(const Packets& packets, batch::RowWriter* writer) const {
    constexpr size_t kMaxOutputBytes = size_t{2} << 30U;
    if (writer->rows() > kMaxOutputBytes / width_) {
      return InvalidArgument(writer->rows(), " packets of ", width_,
                             " bits exceed 2 GiB; use less payload or smaller batches");
    }
    return writer->AddArrays<int8_t>(
        {static_cast<int64_t>(width_)},
        [&](size_t row, int8_t* cells) { Write(packets[row], cells); });
  }

 private:
  // The bytes that each header, and last the payload, has room for. 0 if it is not wanted.
  std::array<size_t, 6> rooms_{};
  size_t width_ = 0;
  unsigned mask_;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_DECODE_PACKET_BITS_H_
