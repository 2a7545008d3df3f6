#ifndef KERNELS_CORE_CAPTURE_MEDIA_REASSEMBLER_H_
#define KERNELS_CORE_CAPTURE_MEDIA_REASSEMBLER_H_

#include <cstdint>
#include <map>
#include <string>

#include "kernels/core/capture/decode/datagram.h"
#include "kernels/core/capture/timeline/recency_map.h"

namespace tfext::capture {

// Puts IP fragments together, in whatever order they come.
class Reassembler {
 public:
  // If the fragment completes its datagram, returns that as a raw IPv6 packet, whichever version
  // it came in. Else returns nothing.
  std::string Add(const Packet& packet, const Fragment& fragment, int64_t time);

  template <typename Self, typename Archive>
  static void Members(Self& self, Archive& archive) {
    archive(self.datagrams_, self.bytes_);
  }

 private:
  struct Datagram {
    template <typename Self, typename Archive>
    static void Members(Self& self, Archive& archive) {
      archive(self.pieces, self.size, self.time);
      constexpr uint32_t kBeyondAnyDatagram = uint32_t{1} << 20U;
      archive.Require(self.pieces.empty() || self.pieces.rbegin()->first < kBeyondAnyDatagram);
    }

    std::map<uint32_t, std::string> pieces;
    // 0 until the last piece has come.
    uint32_t size = 0;
    int64_t time = 0;
  };
  using Table = RecencyMap<DatagramKey, Datagram>;

  void Forget(Table::Entry entry);

  Table datagrams_;
  uint64_t bytes_ = 0;
};

}  // namespace tfext::capture

#endif  // KERNELS_CORE_CAPTURE_MEDIA_REASSEMBLER_H_
